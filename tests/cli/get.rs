use crate::{build_command, run_command, run_fixture};

#[test]
fn prints_messages() {
    assert_eq!(
        run_fixture(&["get", "echo", "text=a=b@c ", "times=2"]).stdout,
        "[user]\na=b@c a=b@c \n"
    );
    assert_eq!(
        run_fixture(&["get", "picture"]).stdout,
        "[user] image, image/png, 3 bytes\n\n[user]\nDescribe it.\n"
    );
    assert_eq!(
        run_fixture(&["get", "picture", "--json"]).parse_json()["messages"][0]["content"]["data"],
        "cG5n"
    );
}

#[test]
fn usage_error_exits_with_2_and_prompt_failure_with_1() {
    run_fixture(&["get", "ecko"]).assert_failed(2, r#"did you mean "echo""#);
    run_fixture(&["get", "echo"]).assert_failed(2, "text");
    run_fixture(&["get", "echo", "text=a", "times=x", "--json"]).assert_failed(2, "whole number");
    run_fixture(&["get", "echo", "text"]).assert_failed(2, "name=value");
    run_fixture(&["get", "echo", "text=a", "text=b"]).assert_failed(2, "more than once");
    run_fixture(&["get", "always_fail"]).assert_failed(1, "the database is down");
}

#[test]
fn decodes_utf8_and_utf16_from_files_and_stdin() {
    let directory = tempfile::tempdir().unwrap();
    let run_get = |argument: &str, input: &[u8]| {
        run_command(
            build_command(&["get", "echo", argument]).current_dir(&directory),
            input,
        )
    };
    let encode_utf16 =
        |order: fn(u16) -> [u8; 2]| Vec::from_iter("\u{feff}café".encode_utf16().flat_map(order));
    for bytes in [
        "café".into(),
        "\u{feff}café".into(),
        encode_utf16(u16::to_le_bytes),
        encode_utf16(u16::to_be_bytes),
    ] {
        std::fs::write(directory.path().join("a file"), &bytes).unwrap();
        assert_eq!(run_get("text@a file", b"").stdout, "[user]\ncafé\n");
        assert_eq!(run_get("text@-", &bytes).stdout, "[user]\ncafé\n");
    }
    run_get("text@-", b"caf\xe9").assert_failed(2, "UTF-8");
    run_get("text@missing", b"").assert_failed(2, r#"cannot read "missing""#);
    std::fs::File::create(directory.path().join("huge"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    run_get("text@huge", b"").assert_failed(2, "max_message_size");
}

#[test]
fn control_characters_are_escaped() {
    let text = "text=\u{1b}]0;title\u{7}\ra\u{9b}\tb";
    assert_eq!(
        run_fixture(&["get", "echo", text]).stdout,
        "[user]\n\\u{1b}]0;title\\u{7}\\ra\\u{9b}\tb\n"
    );
    let output = run_fixture(&["get", "echo", text, "--json"]);
    assert!(!output.stdout.trim_end().contains(char::is_control));
    assert_eq!(
        output.parse_json()["messages"][0]["content"]["text"],
        text["text=".len()..]
    );
}
