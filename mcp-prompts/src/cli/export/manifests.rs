//! The manifests that describe the plugin to each host.

use serde_json::{Value, json};

use super::plugin::{Plugin, compute_digest};
use crate::protocol::ServerInfo;

/// The placeholder for the plugin's directory in the Agent Plugins specification.
pub(super) const PLUGIN_ROOT: &str = "${PLUGIN_ROOT}";
const SCHEMA_URL: &str = "https://agent-plugins.org/schemas/1.0.0";
const TOOLS_OPTION: &str = "--prompts-as-tools";

/// How a host reaches the server.
#[derive(Debug)]
pub(super) enum Connection {
    Stdio {
        /// Relative to the plugin's root.
        executable: String,
        /// They may contain `PLUGIN_ROOT`.
        arguments: Vec<String>,
    },
    Http {
        url: String,
    },
}

/// The fields that the manifests share.
struct Metadata {
    name: String,
    version: String,
    display_name: String,
    description: String,
}

/// Adds the manifests. Call it last, because the version depends on the other files.
pub(super) fn add_manifests(
    server_info: &ServerInfo,
    connection: &Connection,
    plugin: &mut Plugin,
) {
    let display_name = server_info.title.as_ref().unwrap_or(&server_info.name);
    let description = server_info.description.clone();
    let description = description.unwrap_or_else(|| format!("The prompts of {display_name}"));
    let digests = Vec::from_iter(plugin.files.iter().map(|(path, file)| (path, &file.digest)));
    let content = format!("{:?}", (digests, connection, display_name, &description));
    let metadata = Metadata {
        name: plugin.name.clone(),
        version: format_version(&server_info.version, &compute_digest(content.as_bytes())),
        display_name: display_name.clone(),
        description,
    };
    add_agent_plugin(&metadata, connection, plugin);
    add_claude_plugin(&metadata, connection, plugin);
    add_gemini_extension(&metadata, connection, plugin);
    if let Connection::Stdio {
        executable,
        arguments,
    } = connection
    {
        plugin.add_json(
            "manifest.json",
            &build_mcpb_manifest(&metadata, executable, arguments),
        );
    }
}

/// Appends `digest` as build metadata, because hosts update a plugin only if its version changes.
/// They also use the version as a directory name.
fn format_version(server_version: &str, digest: &str) -> String {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || ".+".contains(character);
    let version = server_version.replace(|character| !is_allowed(character), "-");
    let separator = if version.contains('+') { '.' } else { '+' };
    format!("{version}{separator}{}", &digest[digest.len() - 8..])
}

/// Agent Plugins 1.0.0, which Codex, Copilot CLI and VS Code read.
fn add_agent_plugin(metadata: &Metadata, connection: &Connection, plugin: &mut Plugin) {
    let manifest = json!({
        "$schema": format!("{SCHEMA_URL}/plugin.schema.json"),
        "name": metadata.name,
        "version": metadata.version,
        "description": metadata.description,
    });
    let server = match connection {
        Connection::Stdio {
            executable,
            arguments,
        } => json!({
            "type": "stdio",
            "command": format!("./{executable}"),
            "args": append_tools_option(arguments),
        }),
        Connection::Http { url } => json!({"type": "streamable-http", "url": url}),
    };
    let configuration = json!({
        "$schema": format!("{SCHEMA_URL}/mcp.schema.json"),
        "mcpServers": {&metadata.name: server},
    });
    plugin.add_json("plugin.json", &manifest);
    plugin.add_json("mcp.json", &configuration);
}

/// Claude Code's manifest, and a marketplace that lists only this plugin. Codex and Copilot CLI
/// also install from that marketplace.
fn add_claude_plugin(metadata: &Metadata, connection: &Connection, plugin: &mut Plugin) {
    let manifest = json!({
        "name": metadata.name,
        "version": metadata.version,
        "description": metadata.description,
        "mcpServers": {&metadata.name: build_server_entry(connection, "${CLAUDE_PLUGIN_ROOT}")},
    });
    let marketplace = json!({
        "name": metadata.name,
        "description": metadata.description,
        "owner": {"name": metadata.display_name},
        "plugins": [{"name": metadata.name, "description": metadata.description, "source": "./"}],
    });
    plugin.add_json(".claude-plugin/plugin.json", &manifest);
    plugin.add_json(".claude-plugin/marketplace.json", &marketplace);
}

fn add_gemini_extension(metadata: &Metadata, connection: &Connection, plugin: &mut Plugin) {
    // Gemini CLI expands environment variables in every string, so the description is omitted.
    let manifest = json!({
        "name": metadata.name,
        "version": metadata.version,
        "mcpServers": {&metadata.name: build_server_entry(connection, "${extensionPath}")},
    });
    plugin.add_json("gemini-extension.json", &manifest);
}

/// Claude Desktop shows prompts and does not load the skills, so tools are not enabled.
fn build_mcpb_manifest(metadata: &Metadata, executable: &str, arguments: &[String]) -> Value {
    let mut manifest = json!({
        "manifest_version": "0.3",
        "name": metadata.name,
        "display_name": metadata.display_name,
        "version": metadata.version,
        "description": metadata.description,
        "author": {"name": metadata.display_name},
        "server": {
            "type": "binary",
            "entry_point": executable,
            "mcp_config": build_command(executable, arguments, "${__dirname}"),
        },
        "prompts_generated": true,
    });
    let platform = match std::env::consts::OS {
        "linux" => "linux",
        "macos" => "darwin",
        "windows" => "win32",
        _ => return manifest,
    };
    manifest["compatibility"] = json!({"platforms": [platform]});
    manifest
}

/// Returns an element of `mcpServers`, for a host that names the plugin's directory `root`.
fn build_server_entry(connection: &Connection, root: &str) -> Value {
    match connection {
        Connection::Stdio {
            executable,
            arguments,
        } => build_command(executable, &append_tools_option(arguments), root),
        Connection::Http { url } => json!({"type": "http", "url": url}),
    }
}

fn build_command(executable: &str, arguments: &[String], root: &str) -> Value {
    let arguments = arguments
        .iter()
        .map(|argument| argument.replace(PLUGIN_ROOT, root));
    json!({"command": format!("{root}/{executable}"), "args": Vec::from_iter(arguments)})
}

fn append_tools_option(arguments: &[String]) -> Vec<String> {
    let mut arguments = arguments.to_vec();
    if !arguments.iter().any(|argument| argument == TOOLS_OPTION) {
        arguments.push(TOOLS_OPTION.into());
    }
    arguments
}
