#![deny(warnings, clippy::pedantic)]

use std::collections::BTreeSet;

use mcp_prompts::{Text, text, write_text};

const NONE: Option<&str> = None;

#[test]
fn option_prints_its_value() {
    let some = Some("</a>");
    let borrowed = &Some(1);
    assert_eq!(
        text!("<a>{some}{NONE}</a> {borrowed} {}", some),
        "<a>&lt;/a></a> 1 </a>"
    );
    assert_eq!(
        text!("<a b={NONE}/> {some:?}"),
        "<a b=\"\"/> Some(\"</a>\")"
    );
}

#[test]
fn line_with_only_absent_values_is_removed() {
    assert_eq!(text!("a\n  {NONE} {NONE}\nb"), "a\nb");
    assert_eq!(text!("a\n\n{NONE}\n\n{NONE}\n\nb"), "a\n\nb");
    assert_eq!(text!("a\n{NONE}\n\nb"), "a\n\nb");
    assert_eq!(text!("{NONE}\n\na\n\n{NONE}"), "a");
    assert_eq!(text!("a\n{}\nb", Vec::<u8>::new()), "a\nb");
    assert_eq!(text!("{NONE}"), "");
}

#[test]
fn line_with_other_content_is_kept() {
    assert_eq!(
        text!("a\nNote: {NONE}\n{}\n{NONE}{}\nb", Some(""), ""),
        "a\nNote: \n\n\nb"
    );
}

#[test]
fn list_prints_with_commas() {
    let vector = vec!["a".to_owned(), "b".to_owned()];
    let slice = &vector[..];
    assert_eq!(
        text!("{vector}; {slice}; {}; {}", &vector, vector[1..]),
        "a, b; a, b; a, b; b"
    );
    assert_eq!(
        text!("{}; {}", [1, 2], BTreeSet::from([4, 3])),
        "1, 2; 3, 4"
    );
}

#[test]
fn optional_list_prints_like_a_list() {
    let none: Option<Vec<u8>> = None;
    let some = Some(vec!["</a>", "b"]);
    assert_eq!(text!("<a>{some}</a>\n{none}\nc"), "<a>&lt;/a>, b</a>\nc");
}

#[test]
fn type_of_a_value_can_be_inferred_after_the_macro() {
    let count = "7".parse().unwrap();
    assert_eq!(text!("{count}"), "7");
    assert_eq!(u8::pow(count, 2), 49);
}

#[test]
fn write_text_dedents_and_escapes_across_calls() {
    fn write_file(text: &mut Text, path: &str, note: Option<&str>) {
        write_text!(
            text,
            r#"
            <file path="{path}"/>
            {note}

            "#
        );
    }
    let mut text = Text::new();
    write_text!(text, "<files>\n");
    write_file(&mut text, "\"", None);
    write_file(&mut text, "b", Some("</files>"));
    write_text!(&mut text, "{}", 1 + 1);
    write_text!(text, "{NONE}\n</files>");
    assert_eq!(
        text.finish(),
        "<files>\n<file path=\"&quot;\"/>\n<file path=\"b\"/>\n&lt;/files>\n2\n</files>"
    );
}
