//! Temporary skill directories and request helpers.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use mcp_prompts::{RpcError, Server, ServerBuilder, TestClient};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TIMEOUT: Duration = Duration::from_secs(30);

pub struct TestDirectory(TempDir);

impl TestDirectory {
    /// Creates a valid skill in each of the relative `skill_directories`.
    pub fn new(skill_directories: &[&str]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        for path in skill_directories {
            directory.write_skill(path, "");
        }
        directory
    }

    pub fn get_path(&self) -> &Path {
        self.0.path()
    }

    /// `extra_lines` are added to the front matter.
    pub fn write_skill(&self, path: &str, extra_lines: &str) {
        let name = path.rsplit('/').next().unwrap();
        let text = format!("---\nname: {name}\ndescription: Tie it.\n{extra_lines}\n---\nBody");
        self.write_file(&format!("{path}/SKILL.md"), text);
    }

    pub fn write_file(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.get_path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[cfg(unix)]
    pub fn create_symlink(&self, path: &str, target: impl AsRef<Path>) {
        let path = self.get_path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    pub fn create_builder(&self) -> ServerBuilder {
        Server::builder("test", "1.0.0").folder(self.get_path())
    }

    pub fn connect_client(&self) -> TestClient {
        TestClient::new(&self.create_builder().build().unwrap())
    }

    /// Returns a command that serves this directory on stdio.
    pub fn create_command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cli-fixture"));
        command.env("FIXTURE_DIRECTORY", self.get_path());
        command
    }

    /// Returns the output of the `check` command.
    pub fn run_check(&self) -> String {
        let output = self.create_command().args(["check", "--no-run"]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}

pub async fn request_uri(client: &TestClient, method: &str, uri: &str) -> Result<Value, RpcError> {
    client.request(method, json!({"uri": uri})).await
}

pub async fn read_file(client: &TestClient, uri: &str) -> Result<Value, RpcError> {
    Ok(request_uri(client, "resources/read", uri).await?["contents"][0].take())
}

pub async fn get_manifest(client: &TestClient, uri: &str) -> Value {
    request_uri(client, "skills/get", uri).await.unwrap()["skill"]["resources"].take()
}

pub fn collect_uris(entries: &Value) -> Vec<String> {
    let entries = entries.as_array().unwrap().iter();
    entries
        .map(|entry| entry["uri"].as_str().unwrap().into())
        .collect()
}

/// Returns the URIs on all pages of `method`.
pub async fn list_uris(client: &TestClient, method: &str, mut params: Value) -> Vec<String> {
    let key = if method == "skills/list" {
        "skills"
    } else {
        "resources"
    };
    let mut uris = Vec::new();
    loop {
        let page = client.request(method, params.clone()).await.unwrap();
        uris.extend(collect_uris(&page[key]));
        match page.get("nextCursor") {
            Some(cursor) => params["cursor"] = cursor.clone(),
            None => return uris,
        }
    }
}

pub async fn list_skills(client: &TestClient) -> Vec<String> {
    list_uris(client, "skills/list", json!({})).await
}

pub async fn list_directory(client: &TestClient, uri: &str) -> Vec<String> {
    list_uris(client, "resources/directory/read", json!({"uri": uri})).await
}

/// Polls `condition`, and panics after `TIMEOUT`.
pub async fn wait_until(condition: impl AsyncFn() -> bool) {
    let start = Instant::now();
    while !condition().await {
        assert!(start.elapsed() < TIMEOUT, "condition timed out");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
