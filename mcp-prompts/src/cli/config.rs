//! The `config` command: prints a host's configuration to stdout, and its destination to stderr.

use std::io::{self, Write};
use std::path::{Path, absolute};

use clap::ValueEnum;
use serde_json::{Value, json};

use super::CommandError;
use super::terminal::{self, Escaped};
use crate::hosts::PROFILES;
use crate::server::Server;

#[derive(clap::Args, Clone, Debug)]
pub(super) struct ConfigOptions {
    /// The host to add the server to
    host: Host,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq)]
enum Host {
    ClaudeCode,
    ClaudeDesktop,
    #[value(alias = "vs-code")]
    Vscode,
    Cursor,
    #[value(alias = "gemini")]
    GeminiCli,
    Codex,
    Opencode,
    #[value(alias = "copilot")]
    CopilotCli,
}

impl Host {
    /// Whether the host shows prompts, according to its profile. One without a profile does.
    fn shows_prompts(self) -> bool {
        let host_name = match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Vscode => "VS Code",
            Self::Cursor => "Cursor",
            Self::GeminiCli => "Gemini CLI",
            Self::Codex => "Codex",
            Self::Opencode => "opencode",
            Self::CopilotCli => "Copilot CLI",
        };
        let profile = PROFILES
            .iter()
            .find(|profile| profile.host_name == host_name);
        profile.is_none_or(|profile| profile.shows_prompts)
    }

    /// Returns the instruction that precedes the snippet.
    fn get_destination(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Run this in your project:",
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config):"
            }
            Self::Vscode => "Merge this into .mcp.json in your workspace:",
            Self::Cursor => "Merge this into .cursor/mcp.json or ~/.cursor/mcp.json:",
            Self::GeminiCli => "Merge this into .gemini/settings.json or ~/.gemini/settings.json:",
            Self::Codex => "Add this to ~/.codex/config.toml:",
            Self::Opencode => "Merge this into opencode.json or ~/.config/opencode/opencode.json:",
            Self::CopilotCli => "Merge this into .mcp.json or ~/.copilot/mcp-config.json:",
        }
    }
}

pub(super) fn print_config(server: &Server, options: &ConfigOptions) -> Result<(), CommandError> {
    let host = options.host;
    let server_info = &server.get_settings().server_info;
    let executable = convert_to_string(&std::env::current_exe()?)?;
    let mut arguments = collect_server_arguments()?;
    for path in server.get_sources().iter().map(|source| source.get_path()) {
        if path.is_relative() && !make_path_absolute(&mut arguments, path)? {
            terminal::print_warning(&format!(
                "the prompt directory {path:?} is relative, but a host may start the server in any \
                 working directory"
            ));
        }
    }
    if !host.shows_prompts() && !server_info.offers_tools() {
        arguments.push("--prompts-as-tools".into());
    }
    let server_name = sanitize_server_name(&server_info.name, host);
    let snippet = format_snippet(host, &server_name, &executable, &arguments)?;
    writeln!(anstream::stderr(), "{}", host.get_destination())?;
    let mut output = terminal::lock_stdout();
    writeln!(output, "{}", Escaped(&snippet))?;
    Ok(output.flush()?)
}

/// Returns a name that `host` accepts as a configuration key and as part of a command or tool name.
fn sanitize_server_name(name: &str, host: Host) -> String {
    // Gemini CLI's permission rules take the first `_` in `mcp_SERVER_TOOL` for the end of the
    // server name. Other hosts use `__` as that separator.
    let allows_underscore = host != Host::GeminiCli;
    let is_allowed = |character: char| {
        character.is_ascii_alphanumeric() || character == '_' && allows_underscore
    };
    let name = name
        .replace(|character| !is_allowed(character), "-")
        .replace("__", "-");
    replace_unusable_name(name.trim_matches(['-', '_']))
}

/// Returns `server_name`, or a substitute if it is empty or reserved.
pub(super) fn replace_unusable_name(server_name: &str) -> String {
    match server_name {
        "" => "prompts".into(),
        // Claude Code reserves these names for its built-in servers.
        name @ ("workspace" | "computer-use" | "claude-in-chrome") => format!("{name}-prompts"),
        name => name.into(),
    }
}

fn format_snippet(
    host: Host,
    server_name: &str,
    executable: &str,
    arguments: &[String],
) -> io::Result<String> {
    let command_line = std::iter::once(executable).chain(arguments.iter().map(String::as_str));
    let mut entry = json!({"command": executable, "args": arguments});
    match host {
        Host::ClaudeCode => {
            let prefix = [
                "claude",
                "mcp",
                "add",
                "--transport",
                "stdio",
                server_name,
                "--",
            ];
            let words = prefix.into_iter().chain(command_line);
            return shlex::try_join(words).map_err(io::Error::other);
        }
        Host::Codex => {
            // JSON strings and arrays are valid TOML.
            let command = Value::from(executable);
            let args = Value::from(arguments);
            return Ok(format!(
                "[mcp_servers.{server_name}]\ncommand = {command}\nargs = {args}"
            ));
        }
        Host::Opencode => {
            let entry = json!({"type": "local", "command": Vec::from_iter(command_line)});
            return Ok(format!("{:#}", json!({"mcp": {server_name: entry}})));
        }
        Host::ClaudeDesktop | Host::GeminiCli => {}
        Host::Vscode | Host::Cursor => entry["type"] = "stdio".into(),
        Host::CopilotCli => {
            entry["type"] = "stdio".into();
            entry["tools"] = json!(["*"]);
        }
    }
    Ok(format!("{:#}", json!({"mcpServers": {server_name: entry}})))
}

pub(super) fn convert_to_string(path: &Path) -> Result<String, CommandError> {
    path.to_str().map(Into::into).ok_or_else(|| {
        CommandError::Usage(format!(
            "{path:?} is not valid Unicode, which a host's configuration requires"
        ))
    })
}

/// Returns this process's arguments without `config HOST`. The remaining arguments may include the
/// program's own options and subcommands.
fn collect_server_arguments() -> Result<Vec<String>, CommandError> {
    let mut arguments = std::env::args_os()
        .skip(1)
        .map(|argument| convert_to_string(argument.as_ref()))
        .collect::<Result<Vec<_>, _>>()?;
    let is_config_command =
        |pair: &[String]| pair[0] == "config" && Host::from_str(&pair[1], false).is_ok();
    let Some(index) = arguments.windows(2).rposition(is_config_command) else {
        return Err(CommandError::Usage(
            "the host must directly follow `config`".into(),
        ));
    };
    arguments.drain(index..index + 2);
    Ok(arguments)
}

/// Makes `path` absolute in the argument that equals it or ends with `=path`. Returns false if no
/// argument matches, or if several match and none is the value of `--dir`.
fn make_path_absolute(arguments: &mut [String], path: &Path) -> Result<bool, CommandError> {
    let relative_path = convert_to_string(path)?;
    let contains_path = |index: &usize| {
        let prefix = arguments[*index].strip_suffix(&relative_path);
        prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('='))
    };
    let is_dir_value = |index: usize| {
        arguments[index].starts_with("--dir=") || index > 0 && arguments[index - 1] == "--dir"
    };
    let indices = Vec::from_iter((0..arguments.len()).filter(contains_path));
    let Some(&index) = indices
        .iter()
        .find(|index| indices.len() == 1 || is_dir_value(**index))
    else {
        return Ok(false);
    };
    let argument = &mut arguments[index];
    let path_start = argument.len() - relative_path.len();
    argument.replace_range(path_start.., &convert_to_string(&absolute(path)?)?);
    Ok(true)
}
