//! How words are assigned to arguments in Claude Code, Gemini CLI and Zed.

use std::net::IpAddr;

use mcp_prompts::{Error, Result, Server, prompt};
use serde_json::json;

use crate::simulation::{Host, list_arguments};
use crate::{assert_contains, build_server, create_builder};

const HOSTS: [Host; 3] = [Host::ClaudeCode, Host::GeminiCli, Host::Zed];

#[prompt]
fn ping(note: &str, address: Option<IpAddr>) -> String {
    format!("{note}|{address:?}")
}

#[prompt]
fn explain(error: &str, #[arg(default = "unknown")] doing: &str) -> String {
    format!("{error}|{doing}")
}

#[prompt]
fn repeat(unit: Option<u8>, text: &str, count: u8) -> String {
    format!("{unit:?}|{text}|{count}")
}

#[prompt]
fn label(id: u8, labels: Vec<&str>) -> String {
    format!("{id}|{}", labels.join("+"))
}

#[prompt]
fn search(topic: Option<&str>) -> String {
    format!("{topic:?}")
}

#[prompt]
fn show(id: u8) -> String {
    id.to_string()
}

#[prompt]
fn greet() -> &'static str {
    "Hello"
}

#[prompt]
fn reject(words: &str) -> Result<String> {
    Err(Error::invalid_argument("words", words.len()))
}

fn build_test_server() -> Server {
    build_server([PING, EXPLAIN, REPEAT, LABEL, SEARCH, SHOW, GREET, REJECT])
}

#[tokio::test]
async fn every_word_becomes_part_of_an_argument() {
    let server = build_test_server();
    for host in HOSTS {
        for (command, expected) in [
            ("ping up 10.0.0.1", "up|Some(10.0.0.1)"),
            ("ping is up", "is up|None"),
            ("ping is it up", "is it up|None"),
            ("explain \"disk full\"", "disk full|unknown"),
            ("repeat 1 a 2", "Some(1)|a|2"),
            ("repeat a 2", "None|a|2"),
            ("repeat a b c 2", "None|a b c|2"),
            ("label 7 a, b, c", "7|a+b+c"),
            ("search the borrow checker", "Some(\"the borrow checker\")"),
            ("search", "None"),
            ("greet", "Hello"),
        ] {
            assert_eq!(
                host.run_command(&server, command).await,
                expected,
                "{host:?} {command}"
            );
        }
    }
}

#[tokio::test]
async fn quotes_delimit_arguments() {
    let server = build_test_server();
    for host in [Host::ClaudeCode, Host::Zed] {
        let text = host.run_command(&server, "explain \"a b\" \"c d\"").await;
        assert_eq!(text, "a b|c d");
        let text = host.run_command(&server, "explain \"a b\" c d").await;
        assert_contains(&text, "double quotes. Usage: explain error [doing]");
    }
    let text = Host::Zed
        .run_command(&server, "explain don't\n  panic now")
        .await;
    assert_eq!(text, "don't\n  panic now|unknown");
}

#[tokio::test]
async fn surplus_word_is_an_error_with_the_usage() {
    let server = build_test_server();
    for host in [Host::ClaudeCode, Host::GeminiCli, Host::Zed] {
        assert_contains(
            &host.run_command(&server, "label 7 a b").await,
            "Usage: label id labels",
        );
        assert_contains(&host.run_command(&server, "show 7 8").await, "error: ");
    }
    for host in [Host::GeminiCli, Host::Zed] {
        assert_contains(
            &host.run_command(&server, "greet warmly").await,
            "Usage: greet",
        );
    }
}

#[tokio::test]
async fn claude_code_line_that_may_be_truncated_is_an_error() {
    let server = build_test_server();
    let words = vec!["word"; 41].join(" ");
    let text = Host::ClaudeCode
        .run_command(&server, &format!("explain {words}"))
        .await;
    assert_eq!(text, format!("{words}|unknown"));
    let text = Host::ClaudeCode
        .run_command(&server, &format!("explain {words} a b"))
        .await;
    assert_contains(&text, "more than 41 words");
}

#[tokio::test]
async fn gemini_cli_named_arguments_are_not_split() {
    let server = build_test_server();
    for (command, expected) in [
        ("explain --error=\"a b\"", "a b|unknown"),
        ("explain a b --doing=\"c d\"", "a b|c d"),
        ("explain --error=a b c", "a|b c"),
        ("ping --address=10.0.0.1 is up", "is up|Some(10.0.0.1)"),
    ] {
        assert_eq!(
            Host::GeminiCli.run_command(&server, command).await,
            expected
        );
    }
    let text = Host::GeminiCli.run_command(&server, "show --id=7 8").await;
    assert_contains(&text, "Usage: show id");
}

#[tokio::test]
async fn arguments_sent_by_name_are_used_as_they_are() {
    let server = build_test_server();
    for host in HOSTS.into_iter().chain([Host::Opencode, Host::Continue]) {
        let client = host.create_client(&server);
        let reply = client
            .get("repeat", &[("count", "2"), ("text", "a b")])
            .await;
        assert_eq!(
            reply.unwrap().messages[0].text(),
            Some("None|a b|2"),
            "{host:?}"
        );
    }
}

#[tokio::test]
async fn errors_name_the_declared_argument_and_its_bound_value() {
    let server = build_test_server();
    for host in HOSTS {
        assert_contains(
            &host.run_command(&server, "reject a b").await,
            "\"words\" is \"a b\"",
        );
        assert_contains(
            &host.run_command(&server, "explain").await,
            "\"error\" is missing",
        );
    }
}

#[tokio::test]
async fn middleware_sees_bound_arguments() {
    let builder = create_builder([EXPLAIN]).around(|cx, next| {
        Box::pin(async move {
            if cx.argument("error") == Some("a b c") {
                return Err(Error::refused("Blocked."));
            }
            next.await
        })
    });
    let server = builder.build().unwrap();
    for host in HOSTS {
        assert_eq!(
            host.run_command(&server, "explain a b c").await,
            "error: Blocked."
        );
    }
}

#[tokio::test]
async fn elicitation_completes_bound_arguments() {
    let server = create_builder([LABEL])
        .ask_for_missing_arguments()
        .build()
        .unwrap();
    for host in HOSTS {
        let client = host
            .create_client(&server)
            .answers([json!({"labels": "a, b"})]);
        assert_eq!(host.run_command_with(&client, "label 7").await, "7|a+b");
    }
}

#[tokio::test]
async fn every_listed_argument_can_be_completed() {
    let server = build_test_server();
    for host in HOSTS {
        let client = host.create_client(&server);
        for (name, _) in list_arguments(&client, "ping").await {
            let completion = client.complete("ping", &name, "", &[]).await.unwrap();
            assert!(completion.values.is_empty());
        }
        assert!(client.complete("ping", "unlisted", "", &[]).await.is_err());
    }
}
