//! The peak memory of a server process whose client sends unbounded input or reads no output.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::process::{build_get_line, create_server_command, wait_for_exit};
use crate::support::*;

const MAX_PEAK_MIB: usize = 100;
/// 30 s of CPU time. A wall-clock timeout would depend on the load of the machine.
const MAX_CPU_TICKS: u64 = 3000;

fn read_peak_mib(child: &Child) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let (_, fields) = status.split_once("VmHWM:").unwrap();
    let peak_kib: usize = fields.split_whitespace().next().unwrap().parse().unwrap();
    peak_kib / 1024
}

/// Returns the sum of the `utime` and `stime` fields of `/proc/PID/stat`.
fn read_cpu_ticks(child: &Child) -> u64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
    let (_, fields) = stat.rsplit_once(") ").unwrap();
    let times = fields.split(' ').skip(11).take(2);
    times.map(|ticks| ticks.parse::<u64>().unwrap()).sum()
}

/// Waits until `child` uses no CPU time for 250 ms, or until it reaches `MAX_PEAK_MIB`.
fn wait_until_idle(child: &Child) {
    let mut previous_ticks = None;
    while read_peak_mib(child) < MAX_PEAK_MIB {
        let ticks = read_cpu_ticks(child);
        if previous_ticks == Some(ticks) {
            return;
        }
        previous_ticks = Some(ticks);
        assert!(
            ticks < MAX_CPU_TICKS,
            "the server is not idle after {ticks} CPU ticks"
        );
        std::thread::sleep(Duration::from_millis(250));
    }
}

#[test]
fn memory_is_bounded_for_an_unterminated_line() {
    let mut child = create_server_command().spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mebibyte = vec![b'x'; 1 << 20];
    for _ in 0..256 {
        input.write_all(&mebibyte).unwrap();
    }
    assert!(output.next().unwrap().unwrap().contains("16777216 bytes"));
    write!(input, "\n{}", build_get_line(7, "delayed_echo")).unwrap();
    assert!(
        output
            .next()
            .unwrap()
            .unwrap()
            .contains(r#""id":7,"result""#)
    );
    assert!(read_peak_mib(&child) < MAX_PEAK_MIB);
    drop(input);
    assert!(wait_for_exit(child).status.success());
}

#[test]
fn memory_is_bounded_when_the_client_stops_reading() {
    let build_batch_line = |names: &[&str]| {
        let requests = names
            .iter()
            .map(|name| build_request(1, "prompts/get", json!({"name": name})));
        format!("{}\n", Value::from_iter(requests))
    };
    let large_params = json!({"name": "delayed_echo", "arguments": {"text": "x".repeat(1 << 20)}});
    for (case, line) in [
        ("sync", build_get_line(1, "large_sync")),
        ("async", build_get_line(1, "large_async")),
        ("blocking", build_get_line(1, "large_blocking")),
        (
            "large arguments",
            format!(
                "{}\n",
                build_stateless_request(1, "prompts/get", large_params)
            ),
        ),
        ("sync batches", build_batch_line(&["large_sync"])),
        ("async batches", build_batch_line(&["large_async"; 4])),
        (
            "mixed batches",
            build_batch_line(&["large_sync", "wait_forever"]),
        ),
        (
            "incomplete batches",
            build_batch_line(&["large_async", "wait_forever"]),
        ),
    ] {
        let mut child = create_server_command().spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        writeln!(input, "{}", build_initialize("2025-03-26")).unwrap();
        // Write 64 KiB at a time, so that one read returns more requests than `max_in_flight`.
        let chunk = line.repeat(1 + (1 << 16) / line.len());
        let writer_thread = std::thread::spawn(move || {
            (0..5000).try_for_each(|_| input.write_all(chunk.as_bytes()))
        });
        wait_until_idle(&child);
        let peak_mib = read_peak_mib(&child);
        let is_writer_blocked = !writer_thread.is_finished();

        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(writer_thread.join().unwrap().is_err());
        assert!(is_writer_blocked, "{case}: the server read all input");
        assert!(peak_mib < MAX_PEAK_MIB, "{case}: {peak_mib} MiB");
    }
}
