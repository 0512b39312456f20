//! Override directories and request helpers.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use mcp_prompts::{Prompt, Server, ServerBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;
use tracing_subscriber::filter::LevelFilter;

use crate::log_capture;

const TIMEOUT: Duration = Duration::from_secs(30);

pub struct OverrideDirectory(TempDir);

impl OverrideDirectory {
    /// The names of `files` are relative to the directory of the test templates.
    pub fn new(files: &[(&str, &str)]) -> Self {
        log_capture::start_capture(LevelFilter::INFO);
        let directory = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            directory.write_file(name, text);
        }
        directory
    }

    pub fn get_root(&self) -> &Path {
        self.0.path()
    }

    pub fn join_path(&self, name: &str) -> PathBuf {
        self.get_root().join("tests/templates/prompts").join(name)
    }

    /// Saves by rename, so that the server never observes a truncated file.
    pub fn write_file(&self, name: &str, text: &str) {
        let path = self.join_path(name);
        let temporary_path = self.get_root().join("temporary");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&temporary_path, text).unwrap();
        fs::rename(temporary_path, path).unwrap();
    }

    pub fn start_server(&self, prompt: Prompt) -> Server {
        let builder = create_builder([prompt]).override_templates(self.get_root());
        builder.build().unwrap()
    }

    /// Returns the log lines that mention this directory, with their quotes unescaped.
    pub fn read_log(&self) -> String {
        let lines = log_capture::read_lines(self.get_root());
        String::from_iter(lines.into_iter().map(|line| {
            line + "
"
        }))
        .replace("\\\"", "\"")
    }

    pub fn wait_for_log(&self, expected: &str) {
        let start = Instant::now();
        while !self.read_log().contains(expected) {
            assert!(
                start.elapsed() < TIMEOUT,
                "{expected:?} is not in {}",
                self.read_log()
            );
            thread::sleep(Duration::from_millis(10));
        }
    }
}

pub fn create_builder(prompts: impl IntoIterator<Item = Prompt>) -> ServerBuilder {
    Server::builder("test", "1.0.0").prompts(prompts)
}

/// Returns the text of the first message of the prompt `name`.
pub async fn get_text(server: &Server, name: &str) -> String {
    let reply = server.get(name, &[]).await.unwrap();
    reply.messages[0].text().unwrap().into()
}

pub async fn wait_for_text(server: &Server, name: &str, expected: &str) {
    let start = Instant::now();
    loop {
        let text = get_text(server, name).await;
        if text == expected {
            return;
        }
        assert!(start.elapsed() < TIMEOUT, "{text:?} is not {expected:?}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Sends a JSON-RPC request. Unlike a direct call, it is first dispatched inline.
pub async fn send_request(server: &Server, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let response = server
        .session()
        .handle(request.to_string().as_bytes())
        .await;
    serde_json::from_slice(&response.unwrap()).unwrap()
}
