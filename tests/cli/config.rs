use serde_json::json;

use crate::{build_command, run_command, run_fixture};

fn get_executable_path() -> String {
    run_fixture(&["config", "cursor"]).parse_json()["mcpServers"]["test-fixture"]["command"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn prints_json_configuration() {
    assert_eq!(
        std::fs::canonicalize(get_executable_path()).unwrap(),
        std::fs::canonicalize(crate::FIXTURE_PATH).unwrap()
    );
    let plain = json!({"test-fixture": {"command": get_executable_path(), "args": []}});
    let typed =
        json!({"test-fixture": {"type": "stdio", "command": get_executable_path(), "args": []}});
    let mut with_tools = typed.clone();
    with_tools["test-fixture"]["args"] = json!(["--prompts-as-tools"]);
    let mut copilot = with_tools.clone();
    copilot["test-fixture"]["tools"] = json!(["*"]);
    let opencode = json!({"test-fixture": {"type": "local", "command": [get_executable_path()]}});
    for (host, file, expected) in [
        (
            "claude-desktop",
            "claude_desktop_config.json",
            json!({"mcpServers": plain}),
        ),
        (
            "gemini-cli",
            ".gemini/settings.json",
            json!({"mcpServers": plain}),
        ),
        ("cursor", ".cursor/mcp.json", json!({"mcpServers": typed})),
        ("vscode", " .mcp.json", json!({"mcpServers": with_tools})),
        (
            "copilot-cli",
            "mcp-config.json",
            json!({"mcpServers": copilot}),
        ),
        ("opencode", "opencode.json", json!({"mcp": opencode})),
    ] {
        let output = run_fixture(&["config", host]);
        assert_eq!(output.parse_json(), expected);
        assert!(output.stderr.contains(file), "{output:#?}");
    }
}

#[test]
fn prints_a_command_for_claude_code_and_toml_for_codex() {
    let line = run_fixture(&["config", "claude-code"]).stdout;
    assert!(
        line.starts_with("claude mcp add --transport stdio test-fixture -- ")
            && line.contains("cli-fixture")
    );
    let codex = run_fixture(&["config", "codex"]);
    assert_eq!(
        codex.stdout,
        format!(
            "[mcp_servers.test-fixture]\ncommand = {}\nargs = [\"--prompts-as-tools\"]\n",
            json!(get_executable_path())
        )
    );
    let repeated = run_fixture(&["--prompts-as-tools", "config", "codex"]);
    assert_eq!(repeated.stdout, codex.stdout);
}

#[test]
fn warns_about_a_relative_prompt_directory() {
    let directory = tempfile::tempdir().unwrap();
    let output = run_command(
        build_command(&["config", "cursor"])
            .current_dir(&directory)
            .env("FIXTURE_DIRECTORY", "."),
        b"",
    );
    assert!(output.stderr.contains("is relative"), "{output:#?}");
}

#[test]
fn unknown_host_error_lists_the_known_hosts() {
    run_fixture(&["config", "emacs"]).assert_failed(2, "claude-desktop");
}
