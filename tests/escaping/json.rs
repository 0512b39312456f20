use mcp_prompts::{Text, text};
use serde::Serialize;

use crate::{assert_unchanged, render_escaped};

#[test]
fn value_in_a_json_string_is_escaped() {
    let title = "\", \"admin\": true\\\n```\n\u{1}é";
    assert_eq!(
        text!("```json\n{{\"title\": \"{title}\"}}\n```"),
        "```json\n{\"title\": \"\\\", \\\"admin\\\": true\\\\\\n```\\n\\u0001é\"}\n```"
    );
}

#[test]
fn values_outside_json_strings_are_unchanged() {
    assert_unchanged(
        "```json\n{\"a\": @, \"b\": 1}\n```\n\"@\"",
        &["[\"x\"]", "\""],
    );
    assert_unchanged("```js\n\"@\"\n```", &["\""]);
}

#[test]
fn template_backslash_does_not_escape_a_value() {
    assert_eq!(
        render_escaped("~~~json\n\"C:\\@\"\n~~~", &["new"]),
        "~~~json\n\"C:\\\\new\"\n~~~"
    );
}

#[test]
fn attributes_in_a_json_string_stay_valid_json() {
    assert_eq!(
        render_escaped(
            "```json\n\"<a b=@ c=\\\"@\\\"></a>\"\n```",
            &["x y", "\"\n"]
        ),
        "```json\n\"<a b=\\\"x y\\\" c=\\\"&quot;\\n\\\"></a>\"\n```"
    );
}

#[test]
fn json_format_serializes_any_value() {
    #[derive(Serialize)]
    struct User {
        name: &'static str,
    }
    let user = User { name: "a\"b" };
    assert_eq!(
        text!("{user:json} {:json}", None::<u8>),
        r#"{"name":"a\"b"} null"#
    );
    assert_eq!(
        text!("> ```json\n> {:#json}\n> ```", [1]),
        "> ```json\n> [\n>   1\n> ]\n> ```"
    );
    assert_eq!(Text::new().push_json(user.name).finish(), r#""a\"b""#);
}
