//! Temporary prompt directories and request helpers.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mcp_prompts::{Info, Prompt, Server, ServerBuilder};
use tempfile::TempDir;
use tracing_subscriber::filter::LevelFilter;

use crate::log_capture;

pub const TIMEOUT: Duration = Duration::from_secs(30);

/// A prompt directory inside a temporary directory, so that tests can put files outside it.
pub struct TestDirectory {
    parent: TempDir,
}

impl TestDirectory {
    pub fn new(files: &[(&str, &str)]) -> Self {
        log_capture::start_capture(LevelFilter::DEBUG);
        let directory = Self {
            parent: tempfile::tempdir().unwrap(),
        };
        fs::create_dir(directory.get_root()).unwrap();
        for (path, text) in files {
            directory.write_file(path, text);
        }
        directory
    }

    pub fn get_parent(&self) -> &Path {
        self.parent.path()
    }

    pub fn get_root(&self) -> PathBuf {
        self.get_parent().join("prompts")
    }

    pub fn join_path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.get_root().join(path)
    }

    pub fn write_file(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.join_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Saves by rename, so that the server never observes a truncated file.
    pub fn replace_file(&self, path: &str, bytes: impl AsRef<[u8]>) {
        self.write_file("../replacement", bytes);
        self.rename_path("../replacement", path);
    }

    pub fn rename_path(&self, from: &str, to: &str) {
        fs::rename(self.join_path(from), self.join_path(to)).unwrap();
    }

    #[cfg(unix)]
    pub fn create_symlink(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.join_path(path)).unwrap();
    }

    pub fn create_builder(&self) -> ServerBuilder {
        Server::builder("test", "1.0.0").folder(self.get_root())
    }

    pub fn start_server(&self) -> Server {
        self.create_builder().build().unwrap()
    }

    /// Returns the log lines that mention this directory.
    pub fn read_log(&self) -> Vec<String> {
        log_capture::read_lines(self.get_parent())
    }

    /// Returns whether one log line contains all of `substrings`.
    pub fn has_logged(&self, substrings: &[&str]) -> bool {
        self.read_log()
            .iter()
            .any(|line| substrings.iter().all(|substring| line.contains(substring)))
    }

    #[track_caller]
    pub fn assert_logged(&self, substrings: &[&str]) {
        assert!(
            self.has_logged(substrings),
            "{substrings:?} is not in {:#?}",
            self.read_log()
        );
    }
}

/// Polls `condition`, and panics after `TIMEOUT`.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT, "condition timed out");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn list_names(server: &Server) -> Vec<String> {
    server.list().into_iter().map(|info| info.name).collect()
}

/// Builds a server whose only prompt is compiled from `text`.
pub fn serve_file(path: &str, text: &str) -> Server {
    Server::builder("test", "1.0.0")
        .prompts([Prompt::from_markdown(path, text).unwrap()])
        .build()
        .unwrap()
}

pub fn load_info(text: &str) -> Info {
    serve_file("p.md", text).list().remove(0)
}

/// Returns a template file whose body starts on line 4.
pub fn build_template_file(arguments: &str, body: &str) -> String {
    format!("---\narguments: [{arguments}]\n---\n{body}")
}

/// Returns the text of a prompt that has exactly one message.
pub async fn get_text(server: &Server, name: &str, arguments: &[(&str, &str)]) -> String {
    let reply = server.get(name, arguments).await.unwrap();
    assert_eq!(reply.messages.len(), 1, "{reply}");
    reply.messages[0].text().unwrap().into()
}

pub async fn render_file(file: &str, arguments: &[(&str, &str)]) -> String {
    get_text(&serve_file("p.md", file), "p", arguments).await
}
