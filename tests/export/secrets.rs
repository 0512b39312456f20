//! A plugin contains no secret and nothing that an anonymous caller may not see.

use super::{SKILL_TEXT, Workspace, run_command};

const SECRET: &str = "classified-7f3a";

#[test]
fn only_the_files_of_visible_prompts_are_copied() {
    let hidden_prompt = format!(
        "---\ntags: [admin]\narguments:\n  - name: x\n---\n{SECRET} {{{{ x }}}}\
         {{% include \"_private.md\" %}}"
    );
    let hidden_skill =
        format!("---\nname: audit\ndescription: {SECRET}\ntags: [admin]\n---\nText.");
    let linked_include = "---\narguments:\n  - name: x\n---\n{{ x }}{% include \"_link.md\" %}";
    let workspace = Workspace::new(&[
        ("greet.md", "Greet."),
        ("invalid.md", linked_include),
        ("pdf/SKILL.md", SKILL_TEXT),
        ("pdf/.env", SECRET),
        ("pdf/.git/config", SECRET),
        ("payroll.md", &hidden_prompt),
        ("audit/SKILL.md", &hidden_skill),
        ("audit/data.txt", SECRET),
        ("_private.md", SECRET),
        (".env", SECRET),
        (".git/config", SECRET),
        ("credentials.json", SECRET),
    ]);
    workspace.write_file("outside/key", SECRET);
    workspace.create_link("prompts/_link.md", "outside/key");
    workspace.create_link("prompts/pdf/key", "outside/key");
    workspace.create_link("prompts/pdf/directory", "outside");
    workspace.create_link("prompts/pdf/settings", "prompts/pdf/.env");
    workspace.create_link("prompts/pdf/payroll", "prompts/payroll.md");
    workspace.create_link("prompts/pdf/cycle", "prompts/pdf");
    workspace.assert_export_fails(&["plugin"], 1, "invalid.md");
    std::fs::remove_file(workspace.resolve_path("prompts/invalid.md")).unwrap();
    let mut command = workspace.build_export_command(&["plugin"]);
    command.env("API_TOKEN", SECRET);
    command.env("FIXTURE_DIRECTORY", workspace.resolve_path("prompts"));
    let stderr = String::from_utf8(run_command(&mut command, 0).stderr).unwrap();

    let copies = workspace.read_tree("plugin/server/prompt_directories/1");
    assert_eq!(
        Vec::from_iter(copies.keys()),
        ["greet.md", "pdf/SKILL.md"],
        "{stderr}"
    );
    let expected_skills = ["always-fail", "echo", "greet", "pdf", "picture", "use-tone"];
    assert_eq!(workspace.list_skills(), expected_skills);
    let mut files = workspace.read_tree("plugin");
    files.remove("server/test-fixture").unwrap();
    let workspace_path = workspace.0.path().to_str().unwrap();
    for (path, bytes) in files {
        let text = String::from_utf8(bytes).unwrap();
        for private_text in [SECRET, workspace_path, "payroll", "audit", "refuse"] {
            assert!(
                !text.contains(private_text),
                "{path} contains {private_text}"
            );
        }
    }
    for expected in [
        "skipped 3 of 9 prompts",
        "\"refuse_request\" is part of",
        "pdf/key",
    ] {
        assert!(stderr.contains(expected), "{stderr}");
    }
}

#[test]
fn invalid_url_is_refused_without_being_printed() {
    let workspace = Workspace::new(&[]);
    for (url, cause) in [
        ("https://user:SECRET@prompts.example/mcp", "a password"),
        ("https://prompts.example/mcp?token=SECRET", "a query"),
        ("https://prompts.example/mcp#SECRET", "a fragment"),
        ("https://prompts.example/${SECRET}", "percent-encode"),
        ("http://prompts.example/SECRET", "must use https"),
        ("http://localhost.example/SECRET", "must use https"),
        ("https://prompts.example:SECRET/mcp", "the form"),
        ("https:///SECRET", "the form"),
        ("ftp://prompts.example/SECRET", "the form"),
        ("SECRET", "the form"),
    ] {
        let stderr = workspace.assert_export_fails(&["plugin", "--url", url], 2, cause);
        assert!(!stderr.contains("SECRET"), "{stderr}");
    }
    assert!(!workspace.resolve_path("plugin").exists());
}

#[test]
fn loopback_url_may_use_http() {
    // `export` only writes the URL to the manifests.
    let workspace = Workspace::new(&[]);
    for url in [
        "http://localhost/mcp",
        "http://127.0.0.1:8080/mcp",
        "http://[::1]:8080",
        "http://[::1]",
    ] {
        workspace.export_plugin(&["plugin", "--url", url]);
    }
}
