use mcp_prompts::{Server, Severity};
use serde_json::json;

use crate::{CommandOutput, build_command, run_command, run_fixture};

#[test]
fn reports_on_rust_prompts() {
    let output = run_fixture(&["check"]);
    let expected = r#"warning: always_fail: it fails with sample arguments; the log has the cause
warning: use_tone: it has no description
warning: use_tone: the argument "ignored" does not appear to affect the result
warning: use_tone: the argument "ignored" has no description
warning: use_tone: the argument "tone" has no description
warning: use_tone: the required argument "ignored" follows the optional "tone", but some hosts fill them by position
note: Gemini CLI (0.72.0) cannot receive some images, audio or binary resources, which are replaced by a note: picture
note: opencode (1.19.6) cannot receive some images, audio or binary resources, which are replaced by a note: picture
note: opencode (1.19.6) does not send the user's input to the server, so these prompts require `--prompts-as-tools`: use_tone
note: goose (2026-04-03) cannot receive some images, audio or binary resources, which are replaced by a note: picture
note: Continue (2026-06-18) cannot receive some images, audio or binary resources, which are replaced by a note: picture
note: Continue (2026-06-18) does not send the user's input to the server, so these prompts require `--prompts-as-tools`: use_tone
note: These hosts show no prompts and require `--prompts-as-tools`, which `config` adds: Codex, Copilot CLI, VS Code
note: These prompts are hidden, require elicitation or reject the sample arguments, so their results are unchecked: refuse_request
5 prompts, 0 errors, 6 warnings
"#;
    assert_eq!((output.exit_code, &*output.stdout), (0, expected));
    assert_eq!(run_fixture(&["check", "--strict"]).exit_code, 1);
}

#[test]
fn no_run_does_not_call_handlers() {
    let output = run_fixture(&["check", "--no-run"]);
    assert!(
        output.stderr.is_empty() && output.stdout.ends_with("0 errors, 4 warnings\n"),
        "{output:#?}"
    );
}

#[test]
fn notes_depend_on_the_server_settings() {
    let report = run_command(build_command(&["check"]).env("FIXTURE_ADAPTED", "1"), b"").stdout;
    assert!(
        !report.contains("--prompts-as-tools")
            && !report.contains("Codex")
            && report.contains("goose"),
        "{report}"
    );
    assert!(
        report.contains("(`page_size`) and misses: use_tone\n"),
        "{report}"
    );
}

fn check_directory(files: &[(&str, &str)]) -> CommandOutput {
    let directory = tempfile::tempdir().unwrap();
    files
        .iter()
        .for_each(|(name, text)| std::fs::write(directory.path().join(name), text).unwrap());
    let output = run_command(
        build_command(&["check"])
            .current_dir(&directory)
            .env("FIXTURE_DIRECTORY", "."),
        b"",
    );
    CommandOutput {
        stdout: output
            .stdout
            .replace(&format!(".{}", std::path::MAIN_SEPARATOR), ""),
        ..output
    }
}

#[test]
fn error_in_a_prompt_file_shows_the_line_and_fails() {
    let typo = "---\narguments:\n  - name: topic\n---\nAbout {{ topik }} \u{1b}[2J\n";
    let output = check_directory(&[("typo.md", typo), ("echo.md", "Text")]);
    assert_eq!(output.exit_code, 1);
    let error = "error: typo.md:5: unknown variable \"topik\" (did you mean \"topic\"?)\n     5 | About {{ topik }} \\u{1b}[2J\n";
    assert!(output.stdout.contains(error), "{output:#?}");
    assert!(
        output
            .stdout
            .contains("error: echo.md: the name \"echo\" is taken"),
        "{output:#?}"
    );
    assert!(!output.stderr.contains('\u{1b}'));
}

#[test]
fn reports_warnings_in_prompt_files() {
    let output = check_directory(&[
        (
            "idle.md",
            "---\ndescription: A.\narguments:\n  - name: topic\n    description: B.\n---\n$ARGUMENTS",
        ),
        (
            "unset.md",
            "---\narguments: [{name: n, type: integer, required: false}]\n---\n{{ n + 1 }}",
        ),
        (
            "names.md",
            "---\ndescripton: A.\narguments: [a, b]\n---\nIt costs $40.\nFix $a or $1.\n${{ os }} {{ a.b }}\n{{ b }}",
        ),
    ]);
    assert_eq!(output.exit_code, 0);
    for warning in [
        r#"idle.md:4: the argument "topic" is never used"#,
        "idle.md:7: `$ARGUMENTS` stays as it is in a template",
        "unset.md: it fails when its optional arguments are unset",
        r#"names.md: it has no description"#,
        r#"names.md:2: unknown key "descripton" (did you mean "description"?)"#,
        r#"names.md:3: the argument "b" is never used"#,
        "names.md:8: `{{ b }}` stays as it is; for a template, define its arguments, as in `arguments: [{name: b}]`",
    ] {
        assert!(
            output.stdout.contains(warning),
            "{warning} is not in {}",
            output.stdout
        );
    }
}

#[test]
fn warns_about_a_scope_rule_with_an_unused_tag() {
    let output = run_command(build_command(&["check"]).env("FIXTURE_SCOPES", "1"), b"");
    let warnings = Vec::from_iter(
        output
            .stdout
            .lines()
            .filter(|line| line.contains("require_scope")),
    );
    let expected = "warning: test fixture: `require_scope(\"admn\", \"prompts:admin\")` has no \
                    effect, because no prompt or resource has the tag \"admn\"";
    assert_eq!(warnings, [expected]);
}

#[test]
fn scope_rule_is_used_by_a_skill_or_by_a_word_of_a_tag() {
    let skill = "---\nname: keys\ndescription: Rotates keys.\nuser-invocable: false\n\
                 tags: [admn]\n---\nRotate the keys.";
    let command_file = "---\ntags: [ops/admn]\n---\nRotate the keys.";
    for (path, text) in [("keys/SKILL.md", skill), ("keys/rotate.md", command_file)] {
        let directory = tempfile::tempdir().unwrap();
        std::fs::create_dir(directory.path().join("keys")).unwrap();
        std::fs::write(directory.path().join(path), text).unwrap();
        let mut command = build_command(&["check", "--no-run"]);
        command.env("FIXTURE_SCOPES", "1");
        let report = run_command(command.env("FIXTURE_DIRECTORY", directory.path()), b"").stdout;
        assert!(
            !report.is_empty() && !report.contains("require_scope"),
            "{report}"
        );
    }
}

#[test]
fn runs_prompts_with_their_examples() {
    let check_example = |path: &str| {
        run_command(build_command(&["check"]).env("FIXTURE_EXAMPLE", path), b"").stdout
    };
    let report = check_example(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
    assert!(
        report.contains("unchecked: refuse_request\n") && !report.contains("warning: read_file"),
        "{report}"
    );
    let report = check_example("absent");
    let warning = "warning: read_file: it rejects an example: Invalid arguments for \"read_file\": \
                   \"path\" is \"absent\": no such file\n";
    assert!(report.contains(warning), "{report}");
}

#[test]
fn json_report_contains_the_diagnostics_of_the_server() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("typo.md");
    std::fs::write(&path, "---\narguments:\n  - name: topic\n---\n{{ topik }}").unwrap();
    let server = Server::builder("test", "1")
        .folder(directory.path())
        .build();
    let [diagnostic] = &server.unwrap().list_diagnostics()[..] else {
        panic!("expected one diagnostic")
    };
    let message = r#"unknown variable "topik" (did you mean "topic"?)"#;
    let mut expected = json!({"path": path, "line": 5, "severity": "error", "message": message});
    assert_eq!(json!(diagnostic), expected);
    assert_eq!(diagnostic.severity, Severity::Error);
    assert_eq!(
        diagnostic.to_string(),
        format!("{}:5: {message}", path.display())
    );

    let mut command = build_command(&["check", "--json", "--no-run"]);
    let output = run_command(command.env("FIXTURE_DIRECTORY", directory.path()), b"");
    let report = output.parse_json();
    assert_eq!((output.exit_code, &report["passed"]), (1, &json!(false)));
    let counts = ["promptCount", "errorCount", "warningCount"].map(|key| &report[key]);
    assert_eq!(json!(counts), json!([5, 1, 4]));
    expected["prompt"] = json!(null);
    assert_eq!(report["diagnostics"][0], expected);
    assert_eq!(
        report["diagnostics"][1],
        json!({
            "path": null, "line": null, "severity": "warning", "prompt": "use_tone",
            "message": "it has no description",
        })
    );
    assert!(report["notes"][0].as_str().unwrap().contains("Codex"));
    assert_eq!(
        run_fixture(&["check", "--json"]).parse_json()["passed"],
        true
    );
}
