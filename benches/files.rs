//! Measures loading a prompt directory, reloading it after an edit, and `prompts/get` of a file
//! prompt compared with the same prompt in Rust.
//!
//! Run with `cargo bench --bench files`. Peak memory and idle CPU use are measured only on Linux.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use mcp_prompts::{Prompt, Server, Session, prompt, text};
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

const FILE_SIZE: usize = 1024;
const SENTENCE: &str = "Say what is wrong, why it matters and how to mend it, in that order.\n";
const FRONT_MATTER: &str = "---\ndescription: Review some code.\narguments:\n  - name: code\n    description: The code.\n  \
                            - name: language\n    description: Its language.\n    default: rust\n---\n";
const BODY: &str = "Review this {{ language }} code.\n\n```\n{{ code }}\n```\n\n";
const INCLUDE: &str = "{% include \"_tone.md\" %}\n";

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // Each directory is measured in its own process, so that memory and CPU time are separate.
    if let Some(directory) = std::env::var_os("BENCH_DIRECTORY") {
        return measure_reload(directory.as_ref()).await;
    }
    for file_count in [1_000, 10_000, 100_000] {
        let directory = tempfile::tempdir().unwrap();
        write_templates(directory.path(), file_count);
        let status = Command::new(std::env::current_exe().unwrap())
            .env("BENCH_DIRECTORY", directory.path())
            .status();
        assert!(status.unwrap().success());
    }
    measure_get_requests().await;
}

/// Writes `file_count` templates, the most expensive format. All include one partial.
fn write_templates(directory: &Path, file_count: usize) {
    fs::write(directory.join("_tone.md"), SENTENCE.repeat(30)).unwrap();
    for index in 0..file_count {
        let group = directory.join(format!("group{}", index / 100));
        let text = format!("{FRONT_MATTER}{BODY}{INCLUDE}{}", SENTENCE.repeat(60));
        fs::create_dir_all(&group).unwrap();
        fs::write(group.join(format!("review{index}.md")), &text[..FILE_SIZE]).unwrap();
    }
    // Each scan rereads files that are less than 2 s old, whose timestamps are not yet reliable.
    std::thread::sleep(Duration::from_millis(2100));
}

async fn start_session(server: &Server) -> Session {
    let session = server.session();
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
    session.handle(&encode_request("initialize", params)).await;
    session
        .handle(br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#)
        .await;
    session
}

fn encode_request(method: &str, params: serde_json::Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        .to_string()
        .into()
}

async fn measure_reload(directory: &Path) {
    let start = Instant::now();
    let server = Server::builder("bench", "1.0.0")
        .folder(directory)
        .build()
        .unwrap();
    let session = start_session(&server).await;
    black_box(
        session
            .handle(&encode_request("prompts/list", json!({})))
            .await,
    );
    let startup_duration = start.elapsed();
    println!(
        "{} files: listed after {startup_duration:.1?}, peak memory {}",
        server.list().len(),
        read_peak_memory()
    );

    measure_idle_cpu();

    // The log shows how many files each edit recompiles.
    tracing_subscriber::fmt()
        .with_max_level(LevelFilter::DEBUG)
        .without_time()
        .with_target(false)
        .init();
    for file in ["group0/review1.md", "_tone.md"] {
        fs::write(directory.join(file), "Edited.").unwrap();
        let start = Instant::now();
        session.outgoing().await;
        let reload_duration = start.elapsed();
        std::thread::sleep(Duration::from_millis(500));
        println!(
            "  an edit of {file} was announced after {reload_duration:.1?}, peak memory {}",
            read_peak_memory()
        );
    }
}

fn read_peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak_memory = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak_memory.unwrap_or("unknown").trim().into()
}

/// Returns the CPU time of all threads of this process.
fn read_cpu_time() -> Option<Duration> {
    let mut cpu_time = Duration::ZERO;
    for task in fs::read_dir("/proc/self/task").ok()? {
        let statistics = fs::read_to_string(task.ok()?.path().join("schedstat")).ok()?;
        cpu_time += Duration::from_nanos(statistics.split(' ').next()?.parse().ok()?);
    }
    Some(cpu_time)
}

/// Prints the share of one core that periodic rescans use.
fn measure_idle_cpu() -> Option<()> {
    const STARTUP_DURATION: Duration = Duration::from_secs(2);
    const IDLE_DURATION: Duration = Duration::from_secs(30);
    std::thread::sleep(STARTUP_DURATION);
    let start_cpu_time = read_cpu_time()?;
    std::thread::sleep(IDLE_DURATION);
    let cpu_share = (read_cpu_time()? - start_cpu_time).div_duration_f64(IDLE_DURATION);
    println!("  idle: {:.2}% of a core", cpu_share * 100.0);
    Some(())
}

#[prompt(description = "Review some code.")]
fn review_in_rust(code: &str, #[arg(default = "rust")] language: &str) -> String {
    text!("Review this {language} code.\n\n```\n{code}\n```\n\nWorst defects first.")
}

async fn measure_get_requests() {
    let template = format!("{FRONT_MATTER}{BODY}Worst defects first.");
    let inputs = "---\ndescription: Review some code.\n---\n\
                  Review this ${input:language|rust} code.\n\n```\n${input:code}\n```\n\nWorst defects first.";
    let files = [("template.md", &*template), ("inputs.prompt.md", inputs)];
    let files = files.map(|(path, text)| Prompt::from_markdown(path, text).unwrap());
    let server = Server::builder("bench", "1.0.0")
        .prompts([REVIEW_IN_RUST])
        .prompts(files)
        .build()
        .unwrap();
    let session = start_session(&server).await;

    println!(
        "\nget, from JSON to JSON{:>12}{:>20}{:>20}",
        "Rust", "template", "placeholders"
    );
    for size in [200, 4096, 65536] {
        let code = String::from_iter(SENTENCE.chars().cycle().take(size));
        let requests = ["review_in_rust", "template", "inputs"].map(|name| {
            encode_request(
                "prompts/get",
                json!({"name": name, "arguments": {"code": code}}),
            )
        });
        for request in &requests {
            assert_eq!(
                session.handle(request).await,
                session.handle(&requests[0]).await
            );
        }
        // The three prompts are interleaved, so that load on the machine affects them equally.
        let mut samples = [const { Vec::new() }; 3];
        for _ in 0..101 {
            for (request, samples) in requests.iter().zip(&mut samples) {
                let start = Instant::now();
                for _ in 0..200 {
                    black_box(session.handle(request).await);
                }
                samples.push(start.elapsed() / 200);
            }
        }
        let [rust, template, inputs] =
            samples.map(|mut samples| *samples.select_nth_unstable(50).1);
        let format_ratio =
            |time: Duration| format!("{time:.2?} ({:.2}x)", time.div_duration_f64(rust));
        println!(
            "{:<22}{rust:>12.2?}{:>20}{:>20}",
            format!("{size} B of code"),
            format_ratio(template),
            format_ratio(inputs)
        );
    }
}
