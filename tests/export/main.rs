//! Tests of the `export` command in a real process. `run` checks plugins with the official
//! validators, and `tests/hosts` installs them in hosts.
#![cfg(unix)]

mod contents;
mod output_directory;
mod relocation;
mod secrets;
mod server_settings;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// With `--url`, an export copies no executable, which is faster. The URL is never contacted.
const URL_OPTION: &str = "--url=https://prompts.example/mcp";
const SKILL_TEXT: &str = "---\r\nname: pdf\r\ndescription: Read a PDF.\r\n---\r\nRun it.\r\n";

/// A temporary working directory with the prompt directory `prompts`.
struct Workspace(TempDir);

impl Workspace {
    fn new(prompt_files: &[(&str, &str)]) -> Self {
        let workspace = Self(tempfile::tempdir().unwrap());
        fs::create_dir(workspace.resolve_path("prompts")).unwrap();
        for (path, text) in prompt_files {
            workspace.write_file(&format!("prompts/{path}"), text);
        }
        workspace
    }

    fn resolve_path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write_file(&self, path: &str, text: &str) {
        let path = self.resolve_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn create_link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(self.resolve_path(target), self.resolve_path(path)).unwrap();
    }

    fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.resolve_path(path)).unwrap()
    }

    fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read_file(path)).unwrap()
    }

    /// Returns the content of each file under `path`, by its relative path.
    fn read_tree(&self, path: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.resolve_path(path);
        let mut files = BTreeMap::new();
        let mut directories = vec![root.clone()];
        while let Some(directory) = directories.pop() {
            for entry in fs::read_dir(directory).unwrap() {
                let path = entry.unwrap().path();
                if path.is_dir() {
                    directories.push(path);
                } else {
                    let relative_path = path.strip_prefix(&root).unwrap().display().to_string();
                    files.insert(relative_path, fs::read(path).unwrap());
                }
            }
        }
        files
    }

    fn list_skills(&self) -> Vec<String> {
        let paths = self.read_tree("plugin/skills").into_keys();
        paths
            .filter_map(|path| Some(path.strip_suffix("/SKILL.md")?.into()))
            .collect()
    }

    /// Returns the command `export` of a server whose prompts with the tag `admin` are hidden.
    fn build_export_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cli-fixture"));
        command
            .current_dir(self.0.path())
            .env("FIXTURE_DIRECTORY", "prompts")
            .env("FIXTURE_SCOPES", "1")
            .arg("export")
            .args(arguments);
        command
    }

    /// Returns stderr.
    #[track_caller]
    fn export_plugin(&self, arguments: &[&str]) -> String {
        let output = run_command(&mut self.build_export_command(arguments), 0);
        String::from_utf8(output.stderr).unwrap()
    }

    /// Returns stderr.
    #[track_caller]
    fn assert_export_fails(&self, arguments: &[&str], exit_code: i32, cause: &str) -> String {
        let output = run_command(&mut self.build_export_command(arguments), exit_code);
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(stderr.contains(cause), "{stderr}");
        stderr
    }
}

#[track_caller]
fn run_command(command: &mut Command, expected_exit_code: i32) -> Output {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(expected_exit_code), "{output:?}");
    output
}

/// Starts the server as `mcp.json` specifies, in another working directory, and calls a tool.
fn call_tool(plugin_directory: &Path, name: &str) -> Value {
    let configuration = fs::read(plugin_directory.join("mcp.json")).unwrap();
    let configuration: Value = serde_json::from_slice(&configuration).unwrap();
    let server = &configuration["mcpServers"]["test-fixture"];
    let arguments = server["args"].as_array().unwrap();
    let request = serde_json::json!({
        "jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": {"name": name, "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }},
    });
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, format!("{request}\n")).unwrap();
    let mut command = Command::new(plugin_directory.join(server["command"].as_str().unwrap()));
    command
        .args(arguments.iter().map(|argument| argument.as_str().unwrap()))
        .env_clear()
        .current_dir("/")
        .stdin(input.reopen().unwrap());
    serde_json::from_slice(&run_command(&mut command, 0).stdout).unwrap()
}
