//! Escaping never panics, and values stay inside each kind of context.
#![no_main]

use mcp_prompts::{Text, text};
use pulldown_cmark::{Event, Parser, Tag};

/// pulldown-cmark does not always treat a lone CR as a line break, although CommonMark does.
fn normalize_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn list_start_tags(markdown: &str) -> Vec<Tag<'_>> {
    let tags = Parser::new(markdown).filter_map(|event| match event {
        Event::Start(tag) => Some(tag),
        _ => None,
    });
    tags.collect()
}

/// Treats the segments between `|` characters alternately as template and as value.
fn check_arbitrary_template(data: &str) {
    let mut text = Text::new();
    for (index, segment) in data.split('|').enumerate() {
        if index % 2 == 0 {
            text.template(segment);
        } else {
            text.value(segment);
        }
    }
    let unescaped_len = text.len();
    assert!(text.finish().len() >= unescaped_len);
}

fn check_element(first: &str, second: &str) {
    let text = text!("<doc>{first}{second}</doc>");
    assert_eq!(
        text.to_ascii_lowercase().find("</doc>"),
        Some(text.len() - "</doc>".len())
    );
}

fn check_fence(info: &str, code: &str) {
    let text = normalize_line_breaks(&text!("```{info}\n{code}\n```\n\nAfter"));
    let tags = list_start_tags(&text);
    assert!(
        matches!(tags[..], [Tag::CodeBlock(_), Tag::Paragraph]),
        "{text:?}"
    );
}

fn check_container(first: &str, second: &str) {
    let text = normalize_line_breaks(&text!("> - ```\n>   {first}{second}\n>   ```\n\nAfter"));
    let tags = list_start_tags(&text);
    assert!(
        matches!(
            tags[..],
            [
                Tag::BlockQuote(_),
                Tag::List(_),
                Tag::Item,
                Tag::CodeBlock(_),
                Tag::Paragraph
            ]
        ),
        "{text:?}"
    );
}

fn check_code_spans(first: &str, second: &str) {
    let text = normalize_line_breaks(&text!("`{first}` and `x{second}` after"));
    let events = Vec::from_iter(Parser::new(&text));
    assert!(
        matches!(
            &events[..],
            [_, Event::Code(_), Event::Text(between), Event::Code(_), Event::Text(after), _]
                if &**between == " and " && &**after == " after"
        ),
        "{text:?}"
    );
}

fn check_json(first: &str, second: &str) {
    let text = text!("```json\n[\"{first}\", {second:json}]\n```");
    let json = text
        .strip_prefix("```json\n")
        .and_then(|text| text.strip_suffix("\n```"));
    assert_eq!(
        serde_json::from_str::<[String; 2]>(json.unwrap()).unwrap(),
        [first, second]
    );
}

libfuzzer_sys::fuzz_target!(|data: &str| {
    check_arbitrary_template(data);
    let (first, second) = data.split_once('|').unwrap_or(("", data));
    check_element(first, second);
    check_fence(first, second);
    check_container(first, second);
    check_code_spans(first, second);
    check_json(first, second);
});
