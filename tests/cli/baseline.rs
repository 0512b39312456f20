//! `check --save-baseline` and `check --baseline`.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{CommandOutput, build_command, run_command, run_fixture};

/// A baseline file in a temporary directory.
struct BaselineFile {
    directory: TempDir,
    path: PathBuf,
}

impl BaselineFile {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("baseline.json");
        Self { directory, path }
    }

    fn save_old_version(options: &[&str]) -> Self {
        let file = Self::new();
        let output = file.check_version("old", &[options, &["--save-baseline"]].concat());
        assert_eq!(output.exit_code, 0, "{output:#?}");
        file
    }

    /// Checks a version of `fixtures/prompt_versions.rs`. The path follows the last option.
    fn check_version(&self, version: &str, options: &[&str]) -> CommandOutput {
        let mut command = build_command(&[&["check", "--no-run"], options].concat());
        run_command(command.arg(&self.path).env("FIXTURE_VERSION", version), b"")
    }

    fn read_json(&self) -> Value {
        serde_json::from_slice(&fs::read(&self.path).unwrap()).unwrap()
    }
}

fn list_changes(output: &CommandOutput) -> Vec<&str> {
    let lines = output.stdout.lines();
    lines
        .filter(|line| line.contains("breaking change"))
        .collect()
}

#[test]
fn unchanged_server_passes_and_saves_the_same_bytes() {
    let file = BaselineFile::save_old_version(&[]);
    let output = file.check_version("old", &["--baseline"]);
    assert_eq!((output.exit_code, list_changes(&output)), (0, vec![]));
    let other_file = BaselineFile::save_old_version(&[]);
    assert_eq!(
        fs::read(&file.path).unwrap(),
        fs::read(&other_file.path).unwrap()
    );
}

#[test]
fn breaking_changes_fail() {
    let output = BaselineFile::save_old_version(&[]).check_version("breaking", &["--baseline"]);
    let lost = "the argument \"a\" no longer accepts these values, or gives them another meaning";
    let moved = "the argument \"a\" moved from position 1 to 2, and some hosts fill arguments by \
                 position";
    let changed = "the type of the argument \"a\" changed from";
    let expected = format!(
        r#"add_required: the new argument "b" is required
drop_alias: {lost}: stiff
drop_argument: the argument "b" was removed
drop_boolean_words: {lost}: yes, 1, no, 0
drop_choice: {lost}: 2
drop_list: the argument "a" no longer accepts a list
insert_optional: {moved}
limit_length: the argument "a" is now limited to 9 characters
lower_length: the argument "a" is now limited to 8 characters
narrow_float: {changed} number to f32
narrow_number: {changed} number to integer (0 to 255)
narrow_range: {changed} integer (-128 to 127) to integer (0 to 255)
narrow_text: {changed} text to IpAddr
redirect_alias: {lost}: stiff
reject_empty: the argument "a" no longer accepts an empty value
rename_argument: the argument "a" was renamed to "b"
reorder_arguments: {moved}
require_argument: the argument "a" is now required
restrict_text: {changed} text to choice"#
    );
    let format_line =
        |line: &str| format!("error: {}", line.replacen(':', ": breaking change:", 1));
    assert_eq!(
        list_changes(&output),
        Vec::from_iter(expected.lines().map(format_line))
    );
    assert_eq!(output.exit_code, 1);
}

#[test]
fn compatible_changes_pass_with_notes_on_changed_results() {
    let output = BaselineFile::save_old_version(&[]).check_version("compatible", &["--baseline"]);
    assert_eq!((output.exit_code, list_changes(&output)), (0, vec![]));
    for note in [
        r#"add_optional: in hosts that fill arguments by position, the new argument "b" may"#,
        r#"change_default: the default of the argument "a" changed from "1" to "2""#,
        r#"make_optional: the argument "a" is now optional"#,
    ] {
        assert!(
            output.stdout.contains(&format!("note: {note}")),
            "{output:#?}"
        );
    }
}

#[test]
fn uncertain_changes_are_warnings() {
    let output = BaselineFile::save_old_version(&[]).check_version("uncertain", &["--baseline"]);
    let expected = [
        "warning: change_parser: possibly breaking change: the type of the argument \"a\" changed \
         from IpAddr to Ipv4Addr",
        "warning: move_surplus: possibly breaking change: in hosts that fill arguments by \
         position, a value of several words for \"b\" now requires quotes",
        "warning: split_path: possibly breaking change: the argument \"a\" is now a list, so a \
         comma splits its value",
    ];
    assert_eq!(
        (output.exit_code, list_changes(&output)),
        (0, expected.into())
    );
}

#[test]
fn lost_access_fails() {
    let file = BaselineFile::save_old_version(&["--prompts-as-tools"]);
    let output = file.check_version("settings", &["--baseline"]);
    let expected = [
        r#"git.log: breaking change: the tool name changed from "git_log" to "git_log_"#,
        "hidden: breaking change: a visibility rule now hides the prompt from anonymous callers",
        "manual: breaking change: the prompt can no longer be called as a tool",
        "private: breaking change: the prompt was removed or renamed",
        r#"scoped: breaking change: the prompt now requires the scope "admin""#,
        "versions: breaking change: `max_message_size` decreased from",
        "versions: breaking change: the prompts are no longer offered as tools",
    ];
    let changes = list_changes(&output);
    assert_eq!(
        (output.exit_code, changes.len()),
        (1, expected.len()),
        "{changes:#?}"
    );
    for (change, prefix) in changes.iter().zip(expected) {
        assert!(change.starts_with(&format!("error: {prefix}")), "{change}");
    }
}

#[test]
fn format_version_1_is_stable() {
    let json = BaselineFile::save_old_version(&[]).read_json();
    assert_eq!(
        (&json["version"], &json["offersTools"]),
        (&json!(1), &json!(false))
    );
    let find_prompt = |name: &str| {
        let mut prompts = json["prompts"].as_array().unwrap().iter();
        prompts.find(|prompt| prompt["name"] == name).unwrap()
    };
    assert_eq!(
        find_prompt("private"),
        &json!({
            "name": "private", "toolName": "private", "public": false, "scopes": ["admin"],
            "surplusArgument": null, "arguments": [],
        })
    );
    let byte = json!({"integer": {"min": "0", "max": "255"}});
    let tone = json!({"choice": {"values": ["formal", "casual"], "aliases": {"stiff": "formal"}}});
    for (name, mut expected) in [
        (
            "change_default",
            json!({"required": false, "type": byte, "default": "1"}),
        ),
        (
            "change_parser",
            json!({"required": true, "type": {"parsed": "IpAddr"}}),
        ),
        ("drop_alias", json!({"required": true, "type": tone})),
        (
            "drop_boolean_words",
            json!({"required": true, "type": "boolean"}),
        ),
        (
            "drop_list",
            json!({"required": true, "type": byte, "list": true}),
        ),
        ("narrow_float", json!({"required": true, "type": "number"})),
        (
            "lift_limits",
            json!({"required": true, "type": "text", "nonEmpty": true, "maxLength": 9}),
        ),
    ] {
        expected["name"] = "a".into();
        assert_eq!(find_prompt(name)["arguments"], json!([expected]));
    }
}

#[test]
fn invalid_baseline_is_neither_read_nor_replaced() {
    let file = BaselineFile::new();
    file.check_version("old", &["--baseline"])
        .assert_failed(2, "cannot read the baseline");
    for (contents, cause) in [
        (
            r#"{"version": 2, "prompts": {}}"#,
            "its format version is 2",
        ),
        (r#"{"prompts": []}"#, "missing field `version`"),
        (r#"{"version": 1, "promts": []}"#, "unknown field `promts`"),
        ("Review this code.", "expected value at line 1 column 1"),
    ] {
        fs::write(&file.path, contents).unwrap();
        for option in ["--baseline", "--save-baseline"] {
            file.check_version("old", &[option]).assert_failed(2, cause);
        }
        assert_eq!(fs::read_to_string(&file.path).unwrap(), contents);
    }
    let directory = file.directory.path().to_str().unwrap();
    run_fixture(&["check", "--no-run", "--save-baseline", directory])
        .assert_failed(2, "cannot write the baseline");
}

#[test]
fn baseline_with_a_byte_order_mark_and_crlf_is_read() {
    let file = BaselineFile::save_old_version(&[]);
    let text = fs::read_to_string(&file.path).unwrap();
    fs::write(
        &file.path,
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    )
    .unwrap();
    assert_eq!(file.check_version("old", &["--baseline"]).exit_code, 0);
}

#[test]
fn baseline_is_updated_only_if_the_check_passes() {
    let file = BaselineFile::save_old_version(&[]);
    let original = file.read_json();
    let options = ["--baseline", file.path.to_str().unwrap(), "--save-baseline"];
    let output = file.check_version("breaking", &options);
    assert!(
        output.exit_code == 1 && output.stderr.contains("was not written"),
        "{output:#?}"
    );
    assert_eq!(file.read_json(), original);
    assert_eq!(file.check_version("compatible", &options).exit_code, 0);
    assert_ne!(file.read_json(), original);
}
