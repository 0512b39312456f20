use fastrand::Rng;
use mcp_prompts::text;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde_json::json;

use crate::{render_escaped, render_unescaped};

const CASE_COUNT: usize = 5_000;
const MARKDOWN_ALPHABET: &[&str] = &[
    "`", "``", "```", "```", "````", "~", "~~~", "\n", "\n", "\n", "\n```", "\r\n", "\r", " ",
    "  ", "    ", "\t", "> ", "- ", "1. ", "2. ", "a", "é", "\\",
];
const MARKUP_ALPHABET: &[&str] = &[
    "<", "</", "/", ">", "a", "A", "b", "</a>", "</b", " ", "\n", "\"", "'", "=", "é",
];

fn generate_text(rng: &mut Rng, alphabet: &[&str]) -> String {
    (0..rng.usize(..14))
        .map(|_| alphabet[rng.usize(..alphabet.len())])
        .collect()
}

/// CommonMark treats CR, LF and CRLF alike, but pulldown-cmark ignores a lone CR in some blocks.
fn normalize_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Returns the info string and content of each fenced block.
fn parse_fenced_blocks(markdown: &str) -> Vec<(String, String)> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in Parser::new(&normalize_line_breaks(markdown)) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                open = Some((info.to_string(), String::new()));
            }
            (Event::Text(text), Some((_, content))) => content.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

#[test]
fn fence_content_equals_its_values() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..CASE_COUNT {
        let fence = ["```", "~~~", "````"][rng.usize(..3)];
        let [info, first, second] =
            std::array::from_fn(|_| generate_text(&mut rng, MARKDOWN_ALPHABET));
        let text = render_escaped(
            &format!("{fence}@\n@@\n{fence}\nafter"),
            &[&info, &first, &second],
        );
        let content = format!("{first}{second}\n");
        let blocks = parse_fenced_blocks(&text);
        assert_eq!(blocks.len(), 1, "{text:?}");
        assert_eq!(blocks[0].1, normalize_line_breaks(&content), "{text:?}");
        assert!(text.contains(&content), "{text:?}");
    }
}

#[test]
fn values_in_prose_cannot_affect_a_later_fence() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..CASE_COUNT * 4 {
        let [first, second, code] =
            std::array::from_fn(|_| generate_text(&mut rng, MARKDOWN_ALPHABET));
        let text = render_escaped("@@\n```ours\n@\n```\nafter", &[&first, &second, &code]);
        let expected = (
            "ours".to_owned(),
            normalize_line_breaks(&format!("{code}\n")),
        );
        assert_eq!(
            parse_fenced_blocks(&text).last(),
            Some(&expected),
            "{text:?}"
        );
    }
}

#[test]
fn fence_in_nested_containers_contains_exactly_its_values() {
    const CONTAINERS: [(&str, &str); 4] = [
        ("- ", "  "),
        ("10. ", "    "),
        ("> ", "> "),
        ("*   ", "    "),
    ];
    let mut rng = Rng::with_seed(3);
    for _ in 0..CASE_COUNT * 2 {
        let (markers, prefix): (String, String) = (0..rng.usize(1..4))
            .map(|_| CONTAINERS[rng.usize(..CONTAINERS.len())])
            .unzip();
        let opener = if rng.bool() {
            markers
        } else {
            format!("{markers}Item\n{prefix}")
        };
        let closer_separator = if rng.bool() {
            format!("\n{prefix}")
        } else {
            String::new()
        };
        let [first, second] = std::array::from_fn(|_| generate_text(&mut rng, MARKDOWN_ALPHABET));
        let template = format!("{opener}```\n{prefix}@@{closer_separator}```\n\nafter");
        let text = render_escaped(&template, &[&first, &second]);

        let mut content = format!("{first}{second}");
        if !closer_separator.is_empty() || !content.is_empty() && !content.ends_with(['\n', '\r']) {
            content.push('\n');
        }
        let expected = [(String::new(), normalize_line_breaks(&content))];
        assert_eq!(parse_fenced_blocks(&text), expected, "{text:?}");
        let normalized = normalize_line_breaks(&text);
        let events = Vec::from_iter(Parser::new(&normalized));
        assert_eq!(
            events[events.len() - 2],
            Event::Text("after".into()),
            "{text:?}"
        );
    }
}

#[test]
fn code_spans_contain_exactly_their_values() {
    let alphabet = [MARKDOWN_ALPHABET, &["# ", "===", "<div>", "|", "***"]].concat();
    // A parser converts the line breaks of a code span to spaces and removes their indentation.
    let split_words = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_owned));
    let mut rng = Rng::with_seed(7);
    for _ in 0..CASE_COUNT * 2 {
        let prefix = ["", "Run ", "- ", "> 1. ", "# "][rng.usize(..5)];
        let delimiter = ["`", "``"][rng.usize(..2)];
        let [first, second] = std::array::from_fn(|_| generate_text(&mut rng, &alphabet));
        let template = format!("{prefix}{delimiter}@{delimiter} and `x@` after");
        let text = normalize_line_breaks(&render_escaped(&template, &[&first, &second]));

        let events = Vec::from_iter(Parser::new(&text));
        let spans = events.iter().filter_map(|event| match event {
            Event::Code(code) => Some(split_words(code)),
            _ => None,
        });
        let expected = [split_words(&first), split_words(&format!("x{second}"))];
        assert_eq!(Vec::from_iter(spans), expected, "{text:?}");
        assert!(events.contains(&Event::Text(" after".into())), "{text:?}");
    }
}

#[test]
fn json_strings_parse_to_exactly_their_values() {
    let alphabet = [
        MARKDOWN_ALPHABET,
        &["\"", "\"", "\\\"", "\\u", "\0", "\u{1f}", "\u{2028}", "}"],
    ]
    .concat();
    let mut rng = Rng::with_seed(8);
    for _ in 0..CASE_COUNT {
        let prefix = ["", "> "][rng.usize(..2)];
        let [key, first, second] = std::array::from_fn(|_| generate_text(&mut rng, &alphabet));
        let serialized = text!("{first:#json}");
        let template =
            format!("{prefix}```json\n{prefix}{{\"@\": [\"\\\"@\\\\@\", @]}}\n{prefix}```");
        let text = render_escaped(&template, &[&key, &first, &second, &serialized]);

        let blocks = parse_fenced_blocks(&text);
        assert_eq!(blocks.len(), 1, "{text:?}");
        let parsed: serde_json::Value = serde_json::from_str(&blocks[0].1).unwrap();
        assert_eq!(
            parsed,
            json!({ key: [format!("\"{first}\\{second}"), first] })
        );
    }
}

#[test]
fn elements_close_only_where_the_template_closes_them() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..CASE_COUNT {
        let [first, second, third] =
            std::array::from_fn(|_| generate_text(&mut rng, MARKUP_ALPHABET));
        let template = "<a><b>@@</b>@</a>";
        let values = [&*first, &second, &third];
        let text = render_escaped(template, &values);
        assert_eq!(
            text.replace("&lt;", "<"),
            render_unescaped(template, &values)
        );

        let compacted = text.to_lowercase().replace([' ', '\n'], "");
        assert_eq!(compacted.matches("</a>").count(), 1, "{text:?}");
        let (inner, _) = compacted.split_once("</b>").unwrap();
        assert_eq!(
            inner.replace("&lt;", "<"),
            format!("<a><b>{first}{second}")
                .to_lowercase()
                .replace([' ', '\n'], "")
        );
    }
}

#[test]
fn attribute_values_cannot_end_a_tag() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..CASE_COUNT {
        let [double, single, bare] =
            std::array::from_fn(|_| generate_text(&mut rng, MARKUP_ALPHABET).replace('\n', " "));
        let text = render_escaped("x <a b=\"@\" c='@' d=@>y</a>", &[&double, &single, &bare]);
        let tags: Vec<_> = Parser::new(&text)
            .filter(|event| matches!(event, Event::InlineHtml(_)))
            .collect();
        let opening = &text["x ".len()..text.len() - "y</a>".len()];
        assert_eq!(
            tags,
            [
                Event::InlineHtml(opening.into()),
                Event::InlineHtml("</a>".into())
            ]
        );
    }
}

#[test]
fn escaping_never_panics_or_shortens_the_text() {
    let mut rng = Rng::with_seed(6);
    let alphabet = [
        MARKDOWN_ALPHABET,
        MARKUP_ALPHABET,
        &["<a>", "<a ", "b=", "/>", "\u{a0}", "\n```json\n", "</a>"],
    ]
    .concat();
    for _ in 0..CASE_COUNT * 4 {
        let [a, b, c, first, second] = std::array::from_fn(|_| generate_text(&mut rng, &alphabet));
        let template = format!("{a}@{b}@{c}");
        let values = [&*first, &second];
        assert!(
            render_escaped(&template, &values).len() >= render_unescaped(&template, &values).len(),
            "{template:?} {values:?}"
        );
    }
}
