//! Directories as people keep them: with documentation, skills and names in any script.

use std::fs;
use std::process::Command;

use mcp_prompts::{Server, TestClient};
use serde_json::json;

use crate::support::{TestDirectory, build_template_file, get_text, list_names, wait_until};

/// Returns the output of the `check` command for `directory`.
fn run_check(directory: &TestDirectory) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_cli-fixture"))
        .args(["check", "--no-run"])
        .env("FIXTURE_DIRECTORY", directory.get_root())
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn documentation_is_skipped_unless_it_declares_a_prompt() {
    let directory = TestDirectory::new(&[
        ("README.md", "# About"),
        ("git/Readme.md", "# About"),
        ("README.zh-CN.md", "# About"),
        ("LICENSE-MIT.md", "Terms"),
        ("CHANGELOG.md", "# Changes"),
        ("node_modules/a/guide.md", "# Guide"),
        ("SECURITY.md", "---\ndescription: Audit.\n---\nAudit it."),
        ("git/changelog.md", "Update the changelog."),
    ]);
    assert_eq!(
        list_names(&directory.start_server()),
        ["SECURITY", "git.changelog"]
    );
    assert!(!directory.has_logged(&["ERROR"]));
}

#[test]
fn skill_is_one_prompt() {
    let directory = TestDirectory::new(&[
        ("pdf/SKILL.md", "---\nname: pdf\n---\nRead forms.md."),
        ("pdf/forms.md", "# Forms"),
        ("pdf/examples/a/SKILL.md", "An example"),
        ("office/xlsx/SKILL.md", "Edit the sheet."),
        ("office/memo.md", "Write a memo."),
        ("style/SKILL.md", "---\nuser-invocable: false\n---\nRules"),
        ("style/rules.md", "# Rules"),
    ]);
    assert_eq!(
        list_names(&directory.start_server()),
        ["office.memo", "office.xlsx", "pdf"]
    );
}

#[test]
fn repository_root_names_its_command_directory() {
    let directory = TestDirectory::new(&[(".claude/commands/a.md", "A"), ("README.md", "About")]);
    assert!(directory.start_server().list().is_empty());
    directory.assert_logged(&["ERROR", ".claude/commands"]);
}

#[test]
fn skill_as_the_prompt_directory_is_reported() {
    let report = run_check(&TestDirectory::new(&[("SKILL.md", "Tie it.")]));
    assert!(
        report.contains("SKILL.md: a skill must be a subdirectory"),
        "{report}"
    );
}

#[tokio::test]
async fn colliding_names_get_stable_suffixes() {
    let directory = TestDirectory::new(&[("a b.md", "1"), ("a-b.md", "2"), ("事实.md", "3")]);
    let server = directory.start_server();
    assert_eq!(list_names(&server)[..2], ["Shi-Shi", "a-b"]);
    assert_eq!(get_text(&server, "a-b", &[]).await, "2");

    directory.write_file("实施.md", "4");
    wait_until(|| server.list().len() == 4);
    let mut titles = Vec::from_iter(server.list().into_iter().filter_map(|info| info.title));
    titles.sort();
    assert_eq!(titles, ["a b", "事实", "实施"]);
    assert_eq!(list_names(&server), list_names(&directory.start_server()));
    assert!(!directory.has_logged(&["ERROR"]));

    fs::remove_file(directory.join_path("实施.md")).unwrap();
    wait_until(|| list_names(&server)[0] == "Shi-Shi");
}

#[test]
fn check_names_skipped_files_and_unexpanded_text() {
    let directory = TestDirectory::new(&[
        ("README.md", "About"),
        ("empty.md", ""),
        ("Cargo.toml", "[package]"),
        ("gemini.toml", "\nprompt = 'See !{ls} and @{a.md}'"),
        (
            "claude.md",
            "Status: !`git status`\nRead @src/a.rs.\nFix ${selection}.\nAsk $OWNER.",
        ),
        (
            "braces.md",
            &build_template_file("{name: v}", "```\n{v}\n```"),
        ),
        ("tag.md", "---\nTag: admin\n---\nText"),
        (
            "quiet.prompt.md",
            "---\ndescription: A\nargument-hint: ID=<id>\n---\n\
             Ask @me or a@b.c about $ID, `$HOME`, `!` and ${input:a:A}.\n```\n$PATH @a/b\n```",
        ),
    ]);
    let report = run_check(&directory);
    for expected in [
        "README.md: file is documentation; skipped",
        "empty.md: file has no prompt text; skipped",
        "Cargo.toml: TOML file has no \"prompt\" key; skipped",
        "gemini.toml:2: `!{…}` is sent as text",
        "gemini.toml:2: `@{…}` is sent as text",
        "claude.md:1: the shell command is sent as text",
        "claude.md:2: `@src/a.rs` is sent as text",
        "claude.md:3: `${selection}` is sent as text",
        "claude.md:4: `$OWNER` is sent as text",
        "braces.md:5: `{v}` is sent as text; for the argument, write `{{ v }}`",
        "tag.md:2: this line is read as tags",
        " 0 errors",
    ] {
        assert!(report.contains(expected), "{expected} is not in {report}");
    }
    assert!(!report.contains("quiet.prompt.md"), "{report}");
}

#[tokio::test]
async fn user_only_files_are_prompts_but_not_tools() {
    let directory = TestDirectory::new(&[
        ("a.md", "---\ndisable-model-invocation: true\n---\nA"),
        ("b/SKILL.md", "---\ndisable-model-invocation: yes\n---\nB"),
        (
            "c.md",
            "---\narguments: []\ndisable_model_invocation: true\n---\nC",
        ),
        ("d.toml", "prompt = 'D'\ndisable-model-invocation = true"),
        ("e.md", "---\ndisable-model-invocation: false\n---\nE"),
    ]);
    let server = directory
        .create_builder()
        .prompts_as_tools()
        .build()
        .unwrap();
    assert_eq!(list_names(&server), ["a", "b", "c", "d", "e"]);
    let client = TestClient::new(&server);
    let result = client.request("tools/list", json!({})).await.unwrap();
    let tools = result["tools"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(tools.iter().map(|tool| &tool["name"])),
        ["e"]
    );
    assert!(
        client
            .request("tools/call", json!({"name": "a"}))
            .await
            .is_err()
    );
}

#[cfg(unix)]
#[tokio::test]
async fn external_links_are_followed_and_reloaded_if_allowed() {
    let directory = TestDirectory::new(&[
        ("../.dotfiles/a.md", "one"),
        ("../.dotfiles/git/b.md", "B"),
        ("../.dotfiles/.env", "secret"),
    ]);
    directory.create_symlink("a.md", "../.dotfiles/a.md");
    directory.create_symlink("git", "../.dotfiles/git");
    directory.create_symlink("hidden.md", "../.dotfiles/.env");
    assert!(directory.start_server().list().is_empty());
    directory.assert_logged(&["a.md", "folder_with_external_links"]);

    let builder = Server::builder("test", "1.0.0");
    let server = builder
        .folder_with_external_links(directory.get_root())
        .build()
        .unwrap();
    assert_eq!(list_names(&server), ["a", "git.b"]);
    directory.replace_file("../.dotfiles/a.md", "two");
    wait_until(|| server.list()[0].description.as_deref() == Some("two"));
    directory.write_file("../.dotfiles/git/c.md", "C");
    wait_until(|| server.list().len() == 3);
}
