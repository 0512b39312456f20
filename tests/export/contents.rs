//! The skills and manifests of a plugin.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{SKILL_TEXT, URL_OPTION, Workspace};

#[test]
fn skill_names_are_valid_distinct_and_stable() {
    let long_name = "x".repeat(70);
    let long_paths = [format!("{long_name}1.md"), format!("{long_name}2.md")];
    let paths = ["a-b.md", "a_b.md", "A/b.md", "git/clean.md", "-.md"];
    let paths = paths
        .into_iter()
        .chain(long_paths.iter().map(String::as_str));
    let workspace = Workspace::new(&Vec::from_iter(paths.map(|path| (path, "Text."))));
    workspace.export_plugin(&["plugin", URL_OPTION]);

    let skills = workspace.list_skills();
    assert_eq!(skills.len(), 7 + 4, "{skills:?}");
    for name in &skills {
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .bytes()
                    .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
        };
        assert!(name.len() <= 64 && name.split('-').all(is_word), "{name}");
    }
    for (skill, tool) in [("a-b", "`a-b`"), ("git-clean", "`git_clean`")] {
        let text = workspace.read_file(&format!("plugin/skills/{skill}/SKILL.md"));
        assert!(text.contains(tool), "{text}");
    }

    workspace.write_file("prompts/A_B.md", "Text.");
    workspace.export_plugin(&["plugin", URL_OPTION]);
    let new_skills = workspace.list_skills();
    assert!(skills.iter().all(|name| new_skills.contains(name)));
}

#[test]
fn description_appears_only_as_a_yaml_string() {
    let command = r#"description = "a: \"b\"\n---\n!`date` $1"
prompt = "Text.""#;
    let workspace = Workspace::new(&[("tricky.toml", command)]);
    workspace.export_plugin(&["plugin", URL_OPTION]);
    let text = workspace.read_file("plugin/skills/tricky/SKILL.md");
    let parts = Vec::from_iter(text.split("---"));
    assert_eq!(parts.len(), 3, "{text}");
    let expected = r#"description: "a: \"b\"\n--\u002d\n!`date` $1""#;
    assert_eq!(parts[1], format!("\nname: \"tricky\"\n{expected}\n"));
    assert!(!parts[2].contains(['$', '!', '@']), "{text}");
}

#[test]
fn existing_skill_is_copied_unchanged() {
    let workspace = Workspace::new(&[
        ("office/pdf/SKILL.md", SKILL_TEXT),
        ("office/pdf/scripts/__init__.py", ""),
        ("office/pdf/scripts/run", "#!/bin/sh"),
        ("pdf.md", "A prompt with the same name."),
    ]);
    let script_path = workspace.resolve_path("prompts/office/pdf/scripts/run");
    fs::set_permissions(script_path, fs::Permissions::from_mode(0o755)).unwrap();
    workspace.export_plugin(&["plugin", URL_OPTION]);

    let expected = workspace.read_tree("prompts/office/pdf");
    assert_eq!(workspace.read_tree("plugin/skills/pdf"), expected);
    let metadata = fs::metadata(workspace.resolve_path("plugin/skills/pdf/scripts/run"));
    assert_ne!(metadata.unwrap().permissions().mode() & 0o100, 0);
    assert!(
        workspace
            .list_skills()
            .iter()
            .any(|name| name.starts_with("pdf-"))
    );
}

#[test]
fn skill_without_a_prompt_is_copied_if_the_model_may_use_it() {
    let format_skill = |name: &str, extra_line: &str| {
        format!(
            "---\nname: {name}\ndescription: Text.\nuser-invocable: false\n{extra_line}---\nText."
        )
    };
    let workspace = Workspace::new(&[
        ("guides/style/SKILL.md", &format_skill("style", "")),
        ("guides/style/rules.txt", "Rules."),
        ("audit/SKILL.md", &format_skill("audit", "tags: [admin]\n")),
        (
            "deploy/SKILL.md",
            &format_skill("deploy", "disable-model-invocation: true\n"),
        ),
    ]);
    let stderr = workspace.export_plugin(&["plugin"]);
    let expected = workspace.read_tree("prompts/guides/style");
    assert_eq!(workspace.read_tree("plugin/skills/style"), expected);
    assert_eq!(
        workspace.read_tree("plugin/server/prompt_directories/1/guides/style"),
        expected
    );
    let files = workspace.read_tree("plugin");
    for name in ["audit", "deploy"] {
        assert!(!files.keys().any(|path| path.contains(name)), "{name}");
        assert!(
            stderr.contains(&format!("prompts/{name}/SKILL.md\": ")),
            "{stderr}"
        );
    }
}

#[test]
fn invalid_skill_becomes_a_tool_call() {
    let text = "---\ndescription: Has no name.\n---\nText.";
    let workspace = Workspace::new(&[("draft/SKILL.md", text)]);
    let stderr = workspace.export_plugin(&["plugin", URL_OPTION]);
    assert!(
        stderr.contains("\"name\" must equal its directory name"),
        "{stderr}"
    );
    let text = workspace.read_file("plugin/skills/draft/SKILL.md");
    assert!(text.contains("Call the tool `draft`"), "{text}");
}

#[test]
fn prompt_that_disables_model_invocation_is_skipped_and_reported() {
    let text = "---\ndisable-model-invocation: true\n---\nDeploy.";
    let workspace = Workspace::new(&[("deploy.md", text)]);
    let stderr = workspace.export_plugin(&["plugin"]);
    assert!(
        stderr.contains("skipped \"deploy\": it disables model invocation"),
        "{stderr}"
    );
    let files = workspace.read_tree("plugin");
    assert!(!files.keys().any(|path| path.contains("deploy")));
}

#[test]
fn url_replaces_the_executable() {
    let workspace = Workspace::new(&[("greet.md", "Greet.")]);
    workspace.export_plugin(&["plugin"]);
    let stderr = workspace.export_plugin(&["plugin", URL_OPTION]);
    assert!(stderr.contains("--prompts-as-tools"), "{stderr}");
    for (path, transport) in [
        ("mcp.json", "streamable-http"),
        (".claude-plugin/plugin.json", "http"),
        ("gemini-extension.json", "http"),
    ] {
        assert_eq!(
            workspace.read_json(&format!("plugin/{path}"))["mcpServers"]["test-fixture"],
            json!({"type": transport, "url": "https://prompts.example/mcp"})
        );
    }
    assert!(!workspace.resolve_path("plugin/server").exists());
    assert!(!workspace.resolve_path("plugin/manifest.json").exists());
}

#[test]
fn version_changes_only_with_the_content() {
    let workspace = Workspace::new(&[("greet.md", "---\ndescription: Greet.\n---\nHello.")]);
    let export_version = || {
        workspace.export_plugin(&["plugin"]);
        workspace.read_json("plugin/plugin.json")["version"].take()
    };
    let version = export_version();
    assert!(version.as_str().unwrap().starts_with("1.2.3+"), "{version}");
    assert_eq!(export_version(), version);
    workspace.write_file("prompts/greet.md", "---\ndescription: Greet.\n---\nHi.");
    assert_ne!(export_version(), version);
}
