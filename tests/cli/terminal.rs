//! Behaviour that depends on whether a stream is a terminal.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Command;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::{build_command, run_fixture};

/// Returns the controller and the device of a new pseudoterminal.
fn open_pseudoterminal() -> (File, File) {
    let controller = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&controller).unwrap();
    unlockpt(&controller).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let device = rustix::fs::open(
        ptsname(&controller, Vec::new()).unwrap(),
        flags,
        Mode::empty(),
    )
    .unwrap();
    (controller.into(), device.into())
}

fn read_first_line(output: impl std::io::Read) -> String {
    BufReader::new(output).lines().next().unwrap().unwrap()
}

fn read_first_terminal_line(command: &mut Command) -> String {
    let (controller, device) = open_pseudoterminal();
    let mut child = command.stdout(device).spawn().unwrap();
    let line = read_first_line(&controller);
    assert!(child.wait().unwrap().success());
    line
}

#[test]
fn colour_requires_a_terminal_and_respects_no_color() {
    for args in [&["list"][..], &["get", "picture"], &["check", "--no-run"]] {
        assert!(
            read_first_terminal_line(&mut build_command(args)).contains('\u{1b}'),
            "{args:?}"
        );
        assert!(
            !read_first_terminal_line(build_command(args).env("NO_COLOR", "1")).contains('\u{1b}'),
            "{args:?}"
        );
        assert!(!run_fixture(args).stdout.contains('\u{1b}'), "{args:?}");
    }
}

#[test]
fn serving_on_a_terminal_prints_a_hint() {
    let (_controller, device) = open_pseudoterminal();
    let mut child = build_command(&[]).stdin(device).spawn().unwrap();
    let hint = read_first_line(child.stderr.take().unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(
        hint.starts_with("test fixture is waiting for an MCP host"),
        "{hint}"
    );
}
