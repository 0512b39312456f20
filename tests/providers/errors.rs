use std::sync::{Arc, Mutex};

use anyhow::Context as _;
use mcp_prompts::{Choice, Context, Error, ErrorKind, Form, Revision, Server, TestClient, prompt};
use serde_json::json;

use crate::support::*;

#[derive(Form)]
struct Note {
    text: String,
}

async fn run_case(case: &str, cx: Context<'_>) -> anyhow::Result<String> {
    match case {
        "invalid" => anyhow::bail!(Error::invalid_argument("case", "is wrong")),
        "refused" => Err(Error::refused("Not now"))?,
        "embed" => Ok(format!("{:?}", cx.embed("docs://missing").await?)),
        "ask" => Ok(cx.ask::<Note>("note", "Why?").await?.unwrap().text),
        "panic" => panic!("private cause"),
        "timeout" => std::future::pending().await,
        _ => Err(Error::from("private cause"))?,
    }
}

#[prompt]
async fn plain(case: &str, cx: Context<'_>) -> anyhow::Result<String> {
    run_case(case, cx).await
}

#[prompt]
async fn wrapped(case: &str, cx: Context<'_>) -> anyhow::Result<String> {
    run_case(case, cx)
        .await
        .context("private context")
        .context("more private context")
}

#[tokio::test(start_paused = true)]
async fn errors_keep_their_code_and_kind_through_anyhow() {
    let (server, outcomes) =
        record_outcomes(Server::builder("test", "1.0.0").prompts([PLAIN, WRAPPED]));
    for name in ["plain", "wrapped"] {
        for (case, code, message, kind) in [
            (
                "invalid",
                -32602,
                r#""case" is "invalid": is wrong"#,
                ErrorKind::InvalidArguments,
            ),
            ("refused", -32602, "Not now", ErrorKind::Refused),
            (
                "embed",
                -32602,
                r#"not found: "docs://missing""#,
                ErrorKind::InvalidArguments,
            ),
            (
                "ask",
                -32021,
                "lacks form elicitation",
                ErrorKind::MissingCapability,
            ),
            ("panic", -32603, "Internal error", ErrorKind::Panic),
            ("timeout", -32603, "(`handler_timeout`)", ErrorKind::Timeout),
            ("other", -32603, "Internal error", ErrorKind::Internal),
        ] {
            let error = TestClient::new(&server)
                .get(name, &[("case", case)])
                .await
                .unwrap_err();
            assert_eq!(error.code, code, "{name} {case}");
            assert!(error.message.ends_with(message), "{error}");
            assert!(!error.message.contains("private"), "{error}");
            assert_eq!(
                outcomes.lock().unwrap().pop(),
                Some((Some(name.into()), Some(kind)))
            );
        }
    }
}

#[tokio::test]
async fn elicitation_round_is_not_a_failure() {
    let (server, outcomes) = record_outcomes(Server::builder("test", "1.0.0").prompts([WRAPPED]));
    for (revision, expected) in [
        (Revision::LATEST, vec![Some(ErrorKind::InputRequired), None]),
        (Revision::V2025_11_25, vec![None]),
    ] {
        let client = TestClient::new(&server)
            .revision(revision)
            .answers([json!({"text": "because"})]);
        let reply = client.get("wrapped", &[("case", "ask")]).await.unwrap();
        assert_eq!(reply.messages[0].text(), Some("because"));
        let kinds = Vec::from_iter(outcomes.lock().unwrap().drain(..).map(|(_, kind)| kind));
        assert_eq!(kinds, expected);
    }
}

#[tokio::test]
async fn hidden_differs_from_unknown_only_for_middleware() {
    let with_hidden = Server::builder("test", "1.0.0").prompts([create_prompt("admin", "static")]);
    let mut errors = Vec::new();
    for (builder, kind) in [
        (with_hidden, ErrorKind::Hidden),
        (Server::builder("test", "1.0.0"), ErrorKind::UnknownPrompt),
    ] {
        let (server, outcomes) = record_outcomes(builder.require_scope("admin", "admin"));
        errors.push(
            TestClient::new(&server)
                .get("admin", &[])
                .await
                .unwrap_err(),
        );
        assert_eq!(*outcomes.lock().unwrap(), [(None, Some(kind))]);
    }
    assert_eq!(errors[0], errors[1]);
}

#[test]
fn borrowed_string_converts_and_anyhow_displays_the_message() {
    let message = String::from("borrowed");
    assert_eq!(
        Error::from(message.as_str()).get_kind(),
        ErrorKind::Internal
    );
    assert_eq!(
        anyhow::Error::from(Error::refused("Not now")).to_string(),
        "Not now"
    );
}

#[tokio::test]
async fn list_arguments_returns_canonical_values_and_defaults() {
    #[derive(Choice)]
    enum Environment {
        Staging,
        Production,
    }

    #[prompt]
    fn deploy(
        environment: Environment,
        #[arg(default = 2)] replicas: u8,
        note: Option<&str>,
        cx: Context<'_>,
    ) -> String {
        format!(
            "{environment} {replicas} {note:?} {:?}",
            cx.list_arguments()
        )
    }

    let seen = Arc::new(Mutex::new(String::new()));
    let recorded = seen.clone();
    let server = Server::builder("test", "1.0.0")
        .prompts([DEPLOY])
        .around(move |cx, next| {
            *recorded.lock().unwrap() = format!("{:?}", cx.list_arguments());
            next
        });
    let server = server.build().unwrap();
    let reply = server
        .get("deploy", &[("environment", "PRODUCTION")])
        .await
        .unwrap();
    let expected = r#"[("environment", "production"), ("replicas", "2")]"#;
    assert_eq!(*seen.lock().unwrap(), expected);
    assert_eq!(
        reply.messages[0].text().unwrap(),
        format!("production 2 None {expected}")
    );
}
