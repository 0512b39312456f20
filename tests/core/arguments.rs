//! Parsing and validation of arguments.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::atomic::{AtomicU32, Ordering};

use mcp_prompts::{Argument, Choice, Error, Prompt, Result, prompt};
use serde_json::{Value, json};

use crate::support::*;

#[derive(Choice, Debug, Clone, Copy)]
enum Level {
    Easy,
    #[choice(alias = "brutal")]
    VeryHard,
}

/// Ask some questions
/// about a topic.
///
/// This paragraph is for maintainers.
#[prompt]
fn quiz(
    /// The subject
    topic: &str,
    count: u8,
    #[arg(default = Level::Easy)] level: Level,
    #[arg(name = "with-answers", title = "Answers")] answers: Option<bool>,
) -> String {
    format!("{topic:?} {count} {level:?} {answers:?}")
}

#[prompt]
fn texts(owned: String, maybe: Option<String>, #[arg(default = "none")] other: &str) -> String {
    format!("{owned:?} {maybe:?} {other:?}")
}

#[prompt]
fn lists(
    words: Vec<&str>,
    numbers: Option<Vec<i32>>,
    #[arg(default = vec![Level::Easy])] levels: Vec<Level>,
) -> String {
    format!("{words:?} {numbers:?} {levels:?}")
}

#[tokio::test]
async fn arguments_are_listed_in_order_with_choices_and_defaults() {
    let expected = json!({
        "name": "quiz",
        "description": "Ask some questions about a topic.",
        "arguments": [
            {"name": "topic", "description": "The subject", "required": true},
            {"name": "count", "required": true},
            {"name": "level", "description": "One of: easy, very-hard. Default: easy.", "required": false},
            {"name": "with-answers", "title": "Answers", "description": "True or false.", "required": false},
        ],
    });
    assert_eq!(create_client([QUIZ]).list().await.unwrap(), [expected]);
    let levels = &create_client([LISTS]).list().await.unwrap()[0]["arguments"][2];
    assert_eq!(
        levels["description"],
        "Comma-separated, any of: easy, very-hard. Default: easy."
    );
}

#[tokio::test]
async fn typed_values_ignore_case_and_whitespace() {
    let client = create_client([QUIZ]);
    for level in ["very-hard", "VERY_HARD", " Very Hard ", "Brutal"] {
        for (answers, expected) in [
            ("YES", true),
            (" 1", true),
            ("True", true),
            ("no", false),
            ("0", false),
            ("FALSE", false),
        ] {
            let arguments = [
                ("level", level),
                ("count", " 3\n"),
                ("topic", " x "),
                ("with-answers", answers),
            ];
            assert_eq!(
                get_text_or_error(&client, "quiz", &arguments).await,
                format!(r#"" x " 3 VeryHard Some({expected})"#)
            );
        }
    }
}

#[tokio::test]
async fn text_is_not_trimmed_or_parsed_as_json() {
    let arguments = [("owned", " [1] "), ("maybe", "null"), ("other", " ")];
    assert_eq!(
        get_text_or_error(&create_client([TEXTS]), "texts", &arguments).await,
        r#"" [1] " Some("null") " ""#
    );
}

#[tokio::test]
async fn absent_null_and_empty_all_mean_unset() {
    let client = create_client([TEXTS]);
    for arguments in [
        json!({"owned": ""}),
        json!({"owned": "", "maybe": "", "other": ""}),
        json!({"owned": "", "maybe": null, "other": null}),
    ] {
        let result = client
            .request(
                "prompts/get",
                json!({"name": "texts", "arguments": arguments}),
            )
            .await
            .unwrap();
        assert_eq!(
            result["messages"][0]["content"]["text"],
            r#""" None "none""#
        );
    }
}

#[tokio::test]
async fn json_numbers_and_booleans_keep_their_exact_text() {
    let arguments = r#"{"owned":123456789012345678901234567890,"maybe":1.10,"other":true}"#;
    let request_line = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{{"name":"texts","arguments":{arguments}}}}}"#
    );
    let replies = collect_responses(
        &build_server([TEXTS]),
        format!("{}\n{request_line}", build_initialize("2025-11-25")),
    )
    .await;
    assert_eq!(
        replies[1]["result"]["messages"][0]["content"]["text"],
        r#""123456789012345678901234567890" Some("1.10") "true""#
    );
}

#[tokio::test]
async fn lists_accept_commas_or_json() {
    let client = create_client([LISTS]);
    for (words, expected) in [
        ("a, b ,,c,", r#"["a", "b", "c"]"#),
        (
            r#" ["a, b", "q\"", 1.50, true]"#,
            r#"["a, b", "q\"", "1.50", "true"]"#,
        ),
        ("[bug], [docs]", r#"["[bug]", "[docs]"]"#),
        ("", "[]"),
    ] {
        assert_eq!(
            get_text_or_error(&client, "lists", &[("words", words)]).await,
            format!("{expected} None [Easy]")
        );
    }
    let arguments = json!({"words": ["x"], "numbers": [1, -2], "levels": "brutal,EASY"});
    let result = client
        .request(
            "prompts/get",
            json!({"name": "lists", "arguments": arguments}),
        )
        .await
        .unwrap();
    assert_eq!(
        result["messages"][0]["content"]["text"],
        r#"["x"] Some([1, -2]) [VeryHard, Easy]"#
    );
    for malformed in [r#"["a", "b""#, "['a', 'b']", "[a, b]", "[[1]]", "[null]"] {
        assert!(
            get_text_or_error(&client, "lists", &[("words", malformed)])
                .await
                .contains("a JSON array of plain values"),
            "{malformed}"
        );
    }
    assert!(
        get_text_or_error(&client, "lists", &[("words", ""), ("numbers", "1, two")])
            .await
            .contains(r#""numbers" is "two""#)
    );
}

#[tokio::test]
async fn list_length_is_limited() {
    let server = build_server([LISTS]);
    assert!(
        server
            .get("lists", &[("words", &"a,".repeat(100_000))])
            .await
            .is_ok()
    );
    for words in ["a,".repeat(100_001), format!("[{}1]", "1,".repeat(100_000))] {
        assert!(
            server
                .get("lists", &[("words", &words)])
                .await
                .unwrap_err()
                .message
                .ends_with("at most 100000 items")
        );
    }
}

#[tokio::test]
async fn many_arguments_are_found_in_any_order() {
    let names = Vec::from_iter((0..40).map(|number| number.to_string()));
    let wide = names.iter().fold(Prompt::builder("wide"), |prompt, name| {
        prompt.argument(Argument::new(name))
    });
    let client = create_client([
        wide.handler(|values, _| format!("{:?}", [values.get("2"), values.get("39")]))
    ]);
    let arguments = Vec::from_iter(names.iter().rev().map(|name| (&**name, &**name)));
    assert_eq!(
        get_text_or_error(&client, "wide", &arguments).await,
        r#"[Some("2"), Some("39")]"#
    );
}

#[tokio::test]
async fn all_validation_errors_are_reported_together() {
    let error = create_client([QUIZ])
        .get(
            "quiz",
            &[("count", "$2"), ("level", "eazy"), ("topik", "x")],
        )
        .await
        .unwrap_err();
    assert_eq!(error.code, -32602);
    assert_eq!(
        error.message,
        "Invalid arguments for \"quiz\": \"topic\" is missing, expected text; \
         \"count\" is \"$2\", expected a whole number from 0 to 255; \
         \"level\" is \"eazy\", expected one of easy, very-hard (did you mean \"easy\"?); \
         \"topik\" is not an argument, expected one of topic, count, level, with-answers (did you mean \"topic\"?)"
    );
    let errors = &error.data.unwrap()["faults"];
    assert_eq!(
        errors[1],
        json!({"argument": "count", "problem": "invalid", "received": "$2", "expected": "a whole number from 0 to 255"})
    );
    assert_eq!(
        Vec::from_iter(
            errors
                .as_array()
                .unwrap()
                .iter()
                .map(|error| &error["problem"])
        ),
        ["missing", "invalid", "invalid", "unknown"]
    );
}

#[tokio::test]
async fn errors_are_truncated_and_suggest_names() {
    let client = create_client([QUIZ]);
    let long_text = "é".repeat(100_000);
    let error = client
        .get(
            "quiz",
            &[("topic", ""), ("count", &long_text), (&long_text, "")],
        )
        .await
        .unwrap_err();
    assert!(error.message.len() < 700 && error.data.unwrap().to_string().len() < 900);
    assert_eq!(
        get_text_or_error(&client, "Quizz", &[]).await,
        r#"Unknown prompt "Quizz" (did you mean "quiz"?)"#
    );
    assert_eq!(
        get_text_or_error(&client, "weather", &[]).await,
        r#"Unknown prompt "weather""#
    );
}

#[tokio::test]
async fn objects_and_repeated_names_are_rejected() {
    let error = create_client([TEXTS])
        .request(
            "prompts/get",
            json!({"name": "texts", "arguments": {"owned": {"a": 1}}}),
        )
        .await;
    assert!(
        error
            .unwrap_err()
            .message
            .contains("expected text, not a JSON array or object")
    );
    let error = build_server([TEXTS])
        .get("texts", &[("owned", "a"), ("owned", "b")])
        .await
        .unwrap_err();
    assert!(
        error
            .message
            .ends_with(r#""owned" is given more than once"#)
    );
}

struct Even(u32);

impl FromStr for Even {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        text.parse()
            .ok()
            .filter(|number| number % 2 == 0)
            .map(Self)
            .ok_or(())
    }
}

fn check_lowercase(text: &str) -> Result<(), &'static str> {
    if text.chars().all(char::is_lowercase) {
        Ok(())
    } else {
        Err("use lower case")
    }
}

#[prompt]
fn rules(
    #[arg(non_empty, max_len = 3, validate = check_lowercase)] slug: String,
    #[arg(validate = |number: &i8| if *number < 0 { Err("too low") } else { Ok(()) })]
    number: Option<i8>,
    address: Option<IpAddr>,
    even: Option<Even>,
) -> Result<String> {
    if slug == "old" {
        return Err(Error::invalid_argument("slug", "it is taken"));
    }
    Ok(format!(
        "{slug} {number:?} {address:?} {:?}",
        even.map(|even| even.0)
    ))
}

#[tokio::test]
async fn constraint_and_parser_errors_report_the_cause() {
    let client = create_client([RULES]);
    assert_eq!(
        get_text_or_error(
            &client,
            "rules",
            &[("slug", "äöü"), ("address", " ::1 "), ("even", "4")]
        )
        .await,
        "äöü None Some(::1) Some(4)"
    );
    for (name, value, expected) in [
        (
            "slug",
            "",
            r#""slug" is "", expected at least one character"#,
        ),
        (
            "slug",
            "abcd",
            r#""slug" is "abcd", expected at most 3 characters"#,
        ),
        ("slug", "A", r#""slug" is "A": use lower case"#),
        ("slug", "old", r#""slug" is "old": it is taken"#),
        ("number", "-1", r#""number" is "-1": too low"#),
        (
            "address",
            "x",
            r#""address" is "x", expected a valid IpAddr: invalid IP address syntax"#,
        ),
        ("even", "3", r#""even" is "3", expected a valid Even"#),
    ] {
        let arguments = if name == "slug" {
            vec![(name, value)]
        } else {
            vec![("slug", "a"), (name, value)]
        };
        assert_eq!(
            get_text_or_error(&client, "rules", &arguments).await,
            format!("Invalid arguments for \"rules\": {expected}")
        );
    }
}

#[tokio::test]
async fn computed_default_is_evaluated_per_request_and_not_listed() {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    #[prompt]
    fn ticket(
        #[arg(default = NEXT.fetch_add(1, Ordering::Relaxed))] number: u32,
        #[arg(default = -1.5)] shift: f64,
    ) -> String {
        format!("{number} {shift}")
    }
    let client = create_client([TICKET]);
    assert_eq!(
        client.list().await.unwrap()[0]["arguments"][0]["description"],
        Value::Null
    );
    assert_eq!(get_text_or_error(&client, "ticket", &[]).await, "1 -1.5");
    assert_eq!(
        get_text_or_error(&client, "ticket", &[("number", "9")]).await,
        "9 -1.5"
    );
    assert_eq!(
        get_text_or_error(&client, "ticket", &[("number", "")]).await,
        "2 -1.5"
    );
}

#[tokio::test]
async fn run_time_prompts_validate_like_macro_prompts() {
    let prompt = Prompt::builder("plan")
        .argument(Argument::new("days").integer())
        .argument(
            Argument::new("pace")
                .choices(["laid-back", "brisk"])
                .default("Brisk"),
        )
        .argument(Argument::new("hiking").boolean().optional())
        .async_handler(|values, _| {
            Box::pin(async move {
                format!(
                    "{:?}",
                    ["days", "pace", "hiking"].map(|name| values.get(name))
                )
            })
        });
    let client = create_client([prompt]);
    assert_eq!(
        get_text_or_error(&client, "plan", &[("days", " +03")]).await,
        r#"[Some("3"), Some("brisk"), None]"#
    );
    let all = [("days", "1"), ("pace", "Laid back"), ("hiking", "yes")];
    assert_eq!(
        get_text_or_error(&client, "plan", &all).await,
        r#"[Some("1"), Some("laid-back"), Some("true")]"#
    );
    assert!(
        get_text_or_error(&client, "plan", &[("days", "x")])
            .await
            .ends_with(r#""days" is "x", expected a whole number"#)
    );
}

#[tokio::test]
async fn floats_must_be_finite_and_integers_accept_a_zero_fraction() {
    #[prompt]
    fn buy(count: u8, price: f32) -> String {
        format!("{count} {price}")
    }
    let client = create_client([BUY]);
    assert_eq!(
        get_text_or_error(&client, "buy", &[("count", "3.0"), ("price", " 1e1")]).await,
        "3 10"
    );
    for (count, price) in [("3.5", "1"), ("3", "NaN"), ("3", "-inf"), ("3", "1e39")] {
        assert!(
            get_text_or_error(&client, "buy", &[("count", count), ("price", price)])
                .await
                .contains("expected a"),
            "{count} {price}"
        );
    }
}

#[tokio::test]
async fn number_keeps_its_digits_and_middleware_sees_its_value() {
    let prompt = Prompt::builder("pay")
        .argument(Argument::new("amount").number())
        .handler(|values, _| values.get("amount").unwrap().to_owned());
    let server = create_builder([prompt]).around(|cx, next| {
        Box::pin(async move { Ok(next.await?.description(cx.argument("amount").unwrap())) })
    });
    let server = server.build().unwrap();
    for (sent, in_handler, in_middleware) in [
        ("9007199254740993", "9007199254740993", "9007199254740993"),
        (" 1.10 ", "1.10", "1.1"),
        ("+11e-1", "11e-1", "1.1"),
    ] {
        let reply = server.get("pay", &[("amount", sent)]).await.unwrap();
        assert_eq!(reply.messages[0].text(), Some(in_handler));
        assert_eq!(reply.description.unwrap(), in_middleware);
    }
}

#[tokio::test]
async fn repeated_builder_calls_accumulate_and_never_lift_a_constraint() {
    let size = Argument::new("size")
        .choices(["1"])
        .choices(["2"])
        .integer();
    let label = Argument::new("label").optional().max_len(2).max_len(9);
    let prompt = Prompt::builder("order")
        .argument(size)
        .argument(label.suggestions(["a"]).suggestions(["b"]))
        .handler(|values, _| values.get("size").unwrap().to_owned());
    let client = create_client([prompt]);
    assert_eq!(
        get_text_or_error(&client, "order", &[("size", "1")]).await,
        "1"
    );
    assert_eq!(
        get_text_or_error(&client, "order", &[("size", "2")]).await,
        "2"
    );
    let message = get_text_or_error(&client, "order", &[("size", "3"), ("label", "abc")]).await;
    assert!(message.contains("expected one of 1, 2"), "{message}");
    assert!(message.contains("at most 2 characters"), "{message}");
    let completion = client.complete("order", "label", "", &[]).await.unwrap();
    assert_eq!(completion.values, ["a", "b"]);
}

#[test]
fn narrowing_choices_with_a_second_call_is_a_setup_error() {
    let argument = Argument::new("a").choices(["x", "y"]).choices(["x"]);
    let prompt = Prompt::builder("p").argument(argument).handler(|_, _| "");
    assert_eq!(
        create_builder([prompt]).build().unwrap_err().problems(),
        [r#"prompt "p": argument "a": `choices` adds "x" a second time"#]
    );
}
