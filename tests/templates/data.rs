//! How Rust values appear in a template. Each case is an override of the same struct's template.

use std::collections::HashMap;

use mcp_prompts::{RpcError, Template, prompt};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::support::{OverrideDirectory, get_text};

#[derive(Serialize)]
struct Author {
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<&'static str>,
    #[serde(rename = "score")]
    rating: f32,
}

#[derive(Serialize)]
enum Change {
    Added,
    Moved(u8, u8),
    Renamed { from: &'static str },
}

struct Unserializable;

impl Serialize for Unserializable {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("the lock is poisoned"))
    }
}

#[derive(Template)]
#[template(path = "tests/templates/prompts/data.md")]
struct Data {
    name: &'static str,
    r#type: (bool, u64),
    note: Option<String>,
    authors: Vec<Author>,
    changes: [Change; 3],
    labels: HashMap<&'static str, u8>,
    document: serde_json::Value,
    broken: Vec<Unserializable>,
}

#[prompt]
fn show_data() -> Data {
    Data {
        name: "Ada",
        r#type: (true, u64::MAX),
        note: None,
        authors: vec![
            Author {
                name: "Bo",
                email: None,
                rating: 0.7,
            },
            Author {
                name: "Al",
                email: Some("al@example.com"),
                rating: 0.1,
            },
        ],
        changes: [
            Change::Added,
            Change::Moved(1, 2),
            Change::Renamed { from: "a" },
        ],
        labels: HashMap::from([("c", 3), ("a", 1), ("b", 2)]),
        document: json!([{"id": 1, "parent": null}]),
        broken: vec![Unserializable],
    }
}

async fn assert_renders(cases: &[(&str, &str)]) {
    for (template, expected) in cases {
        let directory = OverrideDirectory::new(&[("data.md", template)]);
        let result = directory
            .start_server(SHOW_DATA)
            .get("show_data", &[])
            .await;
        assert_eq!(directory.read_log(), "", "{template}");
        assert_eq!(
            result.unwrap().messages[0].text(),
            Some(*expected),
            "{template}"
        );
    }
}

async fn assert_fails(template: &str, expected_log: &str) {
    let directory = OverrideDirectory::new(&[("data.md", template)]);
    let result = directory
        .start_server(SHOW_DATA)
        .get("show_data", &[])
        .await;
    let error = result.expect_err(template);
    assert_eq!(error.code, RpcError::INTERNAL);
    assert!(!error.message.contains("data.md"), "{error}");
    let log = directory.read_log();
    assert!(log.contains(expected_log), "{template}: {log}");
}

#[tokio::test]
async fn nested_values_follow_their_serialization() {
    assert_renders(&[
        (
            "{{ authors | map(attribute='name') | map('upper') | join('+') }}",
            "BO+AL",
        ),
        ("{{ type }}", "true, 18446744073709551615"),
        (
            "{{ authors | sort(attribute='name') | map(attribute='score') }}",
            "0.1, 0.7",
        ),
        (
            "{{ changes[0] }} {{ changes[1].Moved }} {{ changes[2].Renamed.from }}",
            "Added 1, 2 a",
        ),
        (
            "{% for key, count in labels | items %}{{ key }}{{ count }}{% endfor %}",
            "a1b2c3",
        ),
        (
            "{{ authors[0] | tojson }}",
            r#"{"name": "Bo", "email": null, "score": 0.7}"#,
        ),
        ("{{ document | tojson }}", r#"[{"id": 1, "parent": null}]"#),
        (
            "{{ 'name' in authors[0] }} {{ 'age' in authors[0] }}",
            "true false",
        ),
    ])
    .await;
}

#[tokio::test]
async fn none_is_false_and_prints_nothing() {
    assert_renders(&[
        (
            "[{{ note }}{{ note | trim }}{{ note | upper }}{{ note | indent }}{{ '' ~ note }}]",
            "[]",
        ),
        (
            "{{ note | default('a') }} {{ note or 'b' }} {{ 'c' if not note }}",
            "a b c",
        ),
        (
            "{{ note is none }} {{ note is defined }} {{ name is none }}",
            "true false false",
        ),
        ("{% for item in note %}a{% else %}b{% endfor %}", "b"),
        (
            "{{ authors | selectattr('email') | map(attribute='name') }}",
            "Al",
        ),
        (
            "{{ authors | map(attribute='email') | select }}",
            "al@example.com",
        ),
        ("{{ authors | map(attribute='email') }}", ", al@example.com"),
        (
            "{{ authors | rejectattr('email', 'none') | join('+', attribute='name') }}",
            "Al",
        ),
        ("[{{ authors[0].email }}{{ document[0].parent }}]", "[]"),
    ])
    .await;
}

#[tokio::test]
async fn map_key_can_be_optional() {
    assert_renders(&[
        (
            "{{ labels.z | default(0) }} {{ labels.a | default(0) }}",
            "0 1",
        ),
        (
            "{{ labels.z is defined }} {{ labels['z'] is defined }} {{ 'z' in labels }}",
            "false false false",
        ),
    ])
    .await;
}

#[tokio::test]
async fn unknown_nested_field_is_an_error() {
    let suggestion = r#"unknown field "nmae" (did you mean "name"?)"#;
    assert_fails(
        "a\n{{ authors[0].nmae }}",
        &format!("data.md:2: undefined value: {suggestion}"),
    )
    .await;
    for template in [
        "{% if authors[0].nmae %}a{% endif %}",
        "{% for item in authors[0].nmae %}a{% endfor %}",
        "{{ authors[0].nmae | default('a') }}",
        "{{ authors | map(attribute='nmae') | join }}",
        "{{ authors | selectattr('nmae') | length }}",
        "{{ authors | sort(attribute='nmae') | length }}",
    ] {
        assert_fails(template, suggestion).await;
    }
    for template in [
        "{{ labels.z }}",
        "{{ document | map(attribute='z') | join }}",
    ] {
        assert_fails(template, r#"unknown field "z""#).await;
    }
    for template in [
        "{{ [name] | map(attribute='z') | join }}",
        "{{ authors | join(', ', attribute='name.z') }}",
        "{{ authors | selectattr('name.z') | length }}",
        "{{ authors | rejectattr('name.z', 'eq', 1) | length }}",
    ] {
        assert_fails(
            template,
            r#"data.md:1: undefined value: a string has no field "z""#,
        )
        .await;
    }
    for template in [
        "{{ authors.name }}",
        "{{ name.first }}",
        "{{ note.text }}",
        "{{ authors[2] }}",
        "{{ authors[0]['nmae'] }}",
        "{{ [name.first] }}",
    ] {
        assert_fails(template, "data.md:1: undefined value").await;
    }
}

#[tokio::test]
async fn serialization_error_names_the_field_only_if_it_is_read() {
    let expected = r#"cannot serialize the field "broken": the lock is poisoned"#;
    assert_fails("{{ broken | length }}", expected).await;
    let directory = OverrideDirectory::new(&[]);
    assert_eq!(
        get_text(&directory.start_server(SHOW_DATA), "show_data").await,
        "Ada"
    );
}
