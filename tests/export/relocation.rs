//! A plugin works without the original prompt directory, and after it is moved.

use std::fs;

use super::{Workspace, call_tool, run_command};

const TEMPLATE: &str = "---\narguments:\n  - name: tone\n    default: calm\n---\n\
                        {% include \"_partials/intro.md\" %} Be {{ tone }}.";

#[test]
fn moved_plugin_serves_its_copy_of_a_relative_or_absolute_directory() {
    for is_absolute in [false, true] {
        let workspace = Workspace::new(&[("git/clean.md", TEMPLATE), ("intro.txt", "Hello.")]);
        fs::create_dir(workspace.resolve_path("prompts/_partials")).unwrap();
        workspace.create_link("prompts/_partials/intro.md", "prompts/intro.txt");
        let mut command = workspace.build_export_command(&["plugin"]);
        if is_absolute {
            command.env("FIXTURE_DIRECTORY", workspace.resolve_path("prompts"));
        }
        run_command(&mut command, 0);

        fs::remove_dir_all(workspace.resolve_path("prompts")).unwrap();
        let destination = workspace.resolve_path("a moved plugin");
        fs::rename(workspace.resolve_path("plugin"), &destination).unwrap();
        let response = call_tool(&destination, "git_clean");
        assert_eq!(
            response["result"]["content"][0]["text"], "Hello. Be calm.",
            "{response}"
        );

        // The program now passes the deleted directory to `folder`.
        let mut command = std::process::Command::new(destination.join("server/test-fixture"));
        command.env("FIXTURE_DIRECTORY", workspace.resolve_path("prompts"));
        run_command(command.args(["get", "git.clean"]), 0);
    }
}

#[test]
fn skill_names_the_tool_that_the_plugin_serves() {
    // In the original server, the hidden prompt has the tool name `git_clean`.
    let workspace = Workspace::new(&[
        ("git/clean.md", "---\narguments: []\n---\nVisible."),
        ("git_clean.md", "---\ntags: [admin]\n---\nHidden."),
    ]);
    workspace.export_plugin(&["plugin"]);
    let text = workspace.read_file("plugin/skills/git-clean/SKILL.md");
    let tool_name = text.split('`').nth(1).unwrap();
    let response = call_tool(&workspace.resolve_path("plugin"), tool_name);
    assert_eq!(
        response["result"]["content"][0]["text"], "Visible.",
        "{response}"
    );
}
