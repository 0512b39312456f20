//! Tests of the `mcp-prompts` program, in a real process and on the real file system.

mod client;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use client::{ChildGuard, Lifecycle, StdioClient};
use serde_json::{Value, json};

const EXAMPLE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/prompts");

fn build_command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_mcp-prompts"))
}

fn capture_stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn edits_are_announced_in_handshake_and_stateless_versions() {
    for lifecycle in [Lifecycle::Handshake, Lifecycle::Stateless] {
        let directory = tempfile::tempdir().unwrap();
        let write_file =
            |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
        write_file("a.md", "one");
        let mut client = StdioClient::start_server(
            build_command().arg("--dir").arg(directory.path()),
            lifecycle,
        );
        assert_eq!(client.get_text("a"), "one");
        write_file("a.md", "two");
        client.expect_list_changed();
        assert_eq!(client.get_text("a"), "two");
        fs::rename(directory.path().join("a.md"), directory.path().join("b.md")).unwrap();
        client.expect_list_changed();
        assert_eq!(client.list_names(), ["b"]);
    }
}

fn run_git(repository: &Path, args: &[&str]) {
    // Keep only PATH: inside a git hook, variables such as GIT_DIR would select the project's own
    // repository.
    let mut git = Command::new("git");
    git.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(repository);
    capture_stdout(
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args),
    );
}

#[test]
fn git_checkout_causes_one_notification() {
    let repository = tempfile::tempdir().unwrap();
    let repository = repository.path();
    let directory = repository.join("prompts");
    run_git(repository, &["init"]);
    for branch in ["one", "two"] {
        run_git(repository, &["checkout", "-b", branch]);
        let _ = fs::remove_dir_all(&directory);
        fs::create_dir(&directory).unwrap();
        (0..20).for_each(|index| {
            fs::write(directory.join(format!("{branch}-{index}.md")), branch).unwrap()
        });
        run_git(repository, &["add", "--all"]);
        run_git(repository, &["commit", "-m", branch]);
    }
    let mut client = StdioClient::start_server(
        build_command().arg("--dir").arg(&directory),
        Lifecycle::Handshake,
    );
    let mut is_checkout_slow = false;
    for branch in ["one", "two"] {
        let start = Instant::now();
        run_git(repository, &["checkout", branch]);
        // The server waits 250 ms for deleted files to reappear, so a slower checkout may cause two
        // notifications.
        is_checkout_slow |= start.elapsed() >= Duration::from_millis(250);
        loop {
            client.expect_list_changed();
            let names = client.list_names();
            if names.len() == 20 && names.iter().all(|name| name.starts_with(branch)) {
                break;
            }
            assert!(is_checkout_slow, "{names:?}");
        }
    }
}

#[test]
fn example_directory_passes_a_strict_check() {
    let report =
        capture_stdout(build_command().args(["check", "--strict", "--dir", EXAMPLE_DIRECTORY]));
    assert!(
        report.ends_with("6 prompts, 0 errors, 0 warnings\n"),
        "{report}"
    );
    let report = capture_stdout(build_command().args([
        "--dir",
        EXAMPLE_DIRECTORY,
        "--flatten",
        "--prompts-as-tools",
        "check",
    ]));
    assert_eq!(report, "6 prompts, 0 errors, 0 warnings\n");
}

#[test]
fn prompt_directory_is_required_and_must_exist() {
    let empty = tempfile::tempdir().unwrap();
    for (args, code, cause) in [
        (&["list"][..], 2, "--dir DIRECTORY"),
        (&["--dir", "none", "list"], 1, "\"none\""),
    ] {
        let output = build_command()
            .args(args)
            .current_dir(&empty)
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(code));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn printed_config_works_in_any_working_directory() {
    let home = tempfile::tempdir().unwrap();
    let other_directory = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("config")).unwrap();
    fs::write(home.path().join("config/a.md"), "Found").unwrap();
    for args in [
        ["--dir", "config", "--name=team", "config", "cursor"],
        ["config", "cursor", "--dir=config", "--name", "team"],
    ] {
        let snippet: Value = serde_json::from_str(&capture_stdout(
            build_command().args(args).current_dir(&home),
        ))
        .unwrap();
        let entry = &snippet["mcpServers"]["team"];
        let mut command = Command::new(entry["command"].as_str().unwrap());
        command.args(
            entry["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|word| word.as_str().unwrap()),
        );
        assert_eq!(
            StdioClient::start_server(command.current_dir(&other_directory), Lifecycle::Stateless)
                .get_text("a"),
            "Found"
        );
    }
}

#[test]
fn server_name_equal_to_the_directory_is_not_made_absolute() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("team")).unwrap();
    let printed = capture_stdout(
        build_command()
            .args(["--dir", "team", "--name", "team", "config", "cursor"])
            .current_dir(&home),
    );
    let args = &serde_json::from_str::<Value>(&printed).unwrap()["mcpServers"]["team"]["args"];
    assert!(args[1] != "team" && args[3] == "team", "{args}");
}

#[test]
fn serves_http() {
    let mut server = ChildGuard(
        build_command()
            .args(["--dir", EXAMPLE_DIRECTORY, "--http", "0"])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut first_log_line = String::new();
    let mut log = BufReader::new(server.0.stderr.take().unwrap());
    log.read_line(&mut first_log_line).unwrap();
    let address = first_log_line
        .split_once("http://")
        .unwrap()
        .1
        .split_once('/')
        .unwrap()
        .0;

    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": {"name": "git.clean"}}).to_string();
    let mut stream = TcpStream::connect(address).unwrap();
    let headers =
        "Content-Type: application/json\r\nMCP-Protocol-Version: 2025-11-25\r\nConnection: close";
    write!(
        stream,
        "POST /mcp HTTP/1.1\r\nHost: {address}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    assert!(
        response.starts_with("HTTP/1.1 200") && response.contains("git branch --merged"),
        "{response}"
    );
}

#[test]
fn config_avoids_server_names_that_a_host_mishandles() {
    for (name, host, expected) in [
        ("my_team", "gemini-cli", "\"my-team\""),
        ("my_team", "cursor", "\"my_team\""),
        ("my__team", "claude-code", " my-team "),
        ("workspace", "claude-code", " workspace-prompts "),
    ] {
        let args = ["--dir", EXAMPLE_DIRECTORY, "--name", name, "config", host];
        let snippet = capture_stdout(build_command().args(args));
        assert!(snippet.contains(expected), "{snippet}");
    }
}

#[test]
fn directory_option_repeats_and_expands_a_tilde() {
    let home = tempfile::tempdir().unwrap();
    for name in ["one", "two"] {
        fs::create_dir(home.path().join(name)).unwrap();
        fs::write(home.path().join(format!("{name}/from-{name}.md")), "Text").unwrap();
    }
    for args in [
        &["--dir", "~/one", "--dir=~/two", "--dir", "~/one/", "list"][..],
        &["--dir", "~/one", "list", "--dir", "~/two"],
    ] {
        let mut command = build_command();
        command
            .env("HOME", home.path())
            .env("USERPROFILE", home.path());
        let output = command.args(args).output().unwrap();
        let listing = String::from_utf8_lossy(&output.stdout);
        assert!(
            listing.contains("from-one") && listing.contains("from-two"),
            "{output:?}"
        );
        assert!(output.stderr.is_empty(), "{output:?}");
    }
}

#[cfg(unix)]
#[test]
fn refused_link_names_the_option_that_allows_it() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("commands")).unwrap();
    fs::write(home.path().join("target.md"), "Linked").unwrap();
    std::os::unix::fs::symlink("../target.md", home.path().join("commands/a.md")).unwrap();
    let mut command = build_command();
    command
        .args(["--dir", "commands", "get", "a"])
        .current_dir(&home);
    let refusal = command.output().unwrap();
    assert!(!refusal.status.success());
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("--allow-external-links"));
    assert!(capture_stdout(command.arg("--allow-external-links")).contains("Linked"));
}

#[test]
fn readme_is_named_but_passes_a_strict_check() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("README.md"), "# About").unwrap();
    fs::write(
        directory.path().join("a.md"),
        "---\ndescription: A\n---\nText",
    )
    .unwrap();
    let report = capture_stdout(
        build_command()
            .args(["check", "--strict", "--dir"])
            .arg(directory.path()),
    );
    assert!(
        report.contains("README.md: file is documentation"),
        "{report}"
    );
}
