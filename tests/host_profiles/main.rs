//! Host profiles, tested through `TestClient::name` with no host installed.
#![cfg(all(feature = "ask", feature = "cli", feature = "files"))]

mod binding;
mod deferred_input;
mod expected_results;
mod file_positions;
mod results;
mod settings;
mod simulation;
mod tools;
#[cfg(all(feature = "http", feature = "rmcp"))]
mod transports;

#[path = "../../examples/team/main.rs"]
#[allow(dead_code)]
mod team;

use mcp_prompts::{Prompt, Server, ServerBuilder};

fn create_builder(prompts: impl IntoIterator<Item = Prompt>) -> ServerBuilder {
    Server::builder("test", "1.0.0").prompts(prompts)
}

fn build_server(prompts: impl IntoIterator<Item = Prompt>) -> Server {
    create_builder(prompts).build().unwrap()
}

/// Builds a server whose prompt `file` is a prompt file with this content.
fn build_file_server(content: &str) -> (Server, tempfile::TempDir) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("file.md"), content).unwrap();
    let server = create_builder([]).folder(directory.path()).build().unwrap();
    (server, directory)
}

#[track_caller]
fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in {text:?}");
}
