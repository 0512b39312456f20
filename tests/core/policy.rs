//! Visibility and middleware.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_prompts::{Caller, Choice, Error, ServerBuilder, TestClient, prompt};
use serde_json::json;

use crate::support::*;

#[prompt(tags = ["admin"])]
fn rotate(#[arg(complete = ["prod-key"])] key: &str) -> &str {
    key
}

#[tokio::test]
async fn hidden_prompt_is_indistinguishable_from_an_unknown_prompt() {
    let build_scoped_server = |prompts| {
        create_builder(prompts)
            .prompts_as_tools()
            .page_size(1)
            .require_scope("admin", "keys")
            .build()
            .unwrap()
    };
    let with_prompt = build_scoped_server(vec![create_echo_prompt("a"), ROTATE]);
    let without_prompt = build_scoped_server(vec![create_echo_prompt("a")]);
    let completion_params = json!({
        "ref": {"type": "ref/prompt", "name": "rotate"},
        "argument": {"name": "key", "value": ""},
    });
    for (method, params) in [
        ("prompts/list", json!({})),
        ("tools/list", json!({})),
        ("prompts/get", json!({"name": "rotate"})),
        ("prompts/get", json!({"name": "rotat"})),
        ("tools/call", json!({"name": "rotate"})),
        ("completion/complete", completion_params),
    ] {
        let send_request = async |server| {
            TestClient::new(server)
                .caller(Caller::new("u").scopes(["other"]))
                .request(method, params.clone())
                .await
        };
        assert_eq!(
            send_request(&with_prompt).await,
            send_request(&without_prompt).await
        );
    }
    assert_eq!(with_prompt.list().len(), 1);
    assert!(with_prompt.get("rotate", &[("key", "k")]).await.is_err());

    let admin = TestClient::new(&with_prompt).caller(Caller::new("u").scopes(["keys"]));
    assert_eq!(
        get_text_or_error(&admin, "rotate", &[("key", "k")]).await,
        "k"
    );
    let first_page = admin.request("prompts/list", json!({})).await.unwrap();
    let params = json!({"cursor": first_page["nextCursor"]});
    let second_page = admin.request("prompts/list", params).await.unwrap();
    assert_eq!(first_page["cacheScope"], "private");
    assert_eq!(second_page["cacheScope"], "private");
    assert_eq!(second_page["prompts"][0]["name"], "rotate");
}

#[tokio::test]
async fn middleware_wraps_every_entry_point_and_receives_every_result() {
    #[prompt]
    fn always_panic() -> String {
        panic!("boom")
    }
    let audit_log = Arc::new(Mutex::new(Vec::new()));
    let middleware_log = audit_log.clone();
    let server = create_builder([
        create_echo_prompt("allowed"),
        create_echo_prompt("blocked"),
        ALWAYS_PANIC,
    ])
    .prompts_as_tools()
    .around(move |cx, next| {
        let log = middleware_log.clone();
        Box::pin(async move {
            let result = next.await;
            let entry = format!("{} {:?}", cx.name(), result.as_ref().map(|_| ()));
            log.lock().unwrap().push(entry);
            result
        })
    })
    .around(|cx, next| {
        if cx.name() == "blocked" {
            Box::pin(async { Err(Error::refused("Blocked.")) })
        } else {
            next
        }
    })
    .build()
    .unwrap();
    let client = TestClient::new(&server);
    server.get("allowed", &[]).await.unwrap();
    client
        .request("tools/call", json!({"name": "allowed"}))
        .await
        .unwrap();
    assert_eq!(get_text_or_error(&client, "blocked", &[]).await, "Blocked.");
    assert_eq!(
        get_text_or_error(&client, "always_panic", &[]).await,
        "Internal error"
    );
    client.get("x", &[]).await.unwrap_err();
    let expected = [
        "allowed Ok(())",
        "allowed Ok(())",
        "blocked Err(Blocked.)",
        "always_panic Err(panicked: boom)",
        r#"x Err(Unknown prompt "x")"#,
    ];
    assert_eq!(*audit_log.lock().unwrap(), expected);
}

#[derive(Choice)]
enum Environment {
    Staging,
    #[choice(alias = "prod")]
    Production,
}

#[prompt]
fn deploy(
    environment: Environment,
    #[arg(default = true)] force: bool,
    counts: Option<Vec<u64>>,
) -> String {
    format!("{environment} {force} {counts:?}")
}

const CANONICAL_ARGUMENTS: &str = r#"[Some("production"), Some("true"), None]"#;

/// Returns a builder whose middleware responds with the arguments of `deploy` that it observes.
fn create_argument_echo_builder() -> ServerBuilder {
    create_builder([DEPLOY]).around(|cx, _| {
        Box::pin(async move {
            let arguments = ["environment", "force", "counts"].map(|name| cx.argument(name));
            Ok(format!("{arguments:?}").into())
        })
    })
}

#[tokio::test]
async fn middleware_receives_arguments_in_canonical_form() {
    let client = TestClient::new(&create_argument_echo_builder().build().unwrap());
    for arguments in [
        &[("environment", " Production")][..],
        &[("environment", "prod"), ("force", "YES")],
    ] {
        assert_eq!(
            get_text_or_error(&client, "deploy", arguments).await,
            CANONICAL_ARGUMENTS
        );
    }
    let arguments = [("environment", "staging"), ("counts", "[1, \"+02\"]")];
    let text = get_text_or_error(&client, "deploy", &arguments).await;
    assert!(text.ends_with(r#"Some("1,2")]"#));
}

#[cfg(feature = "ask")]
#[tokio::test]
async fn middleware_receives_elicited_arguments_in_canonical_form() {
    let builder = create_argument_echo_builder().ask_for_missing_arguments();
    let answers = [json!({"environment": "PROD"})];
    let client = TestClient::new(&builder.build().unwrap()).answers(answers);
    assert_eq!(
        get_text_or_error(&client, "deploy", &[]).await,
        CANONICAL_ARGUMENTS
    );
}

#[tokio::test(start_paused = true)]
async fn middleware_receives_the_handler_timeout() {
    #[prompt]
    async fn wait_forever() -> String {
        std::future::pending().await
    }
    let builder = create_builder([WAIT_FOREVER])
        .handler_timeout(Duration::from_millis(200))
        .around(|_, next| {
            Box::pin(async move {
                let error = next.await.unwrap_err();
                tokio::task::yield_now().await;
                Ok(error.to_string().into())
            })
        });
    let reply = builder
        .build()
        .unwrap()
        .get("wait_forever", &[])
        .await
        .unwrap();
    assert!(reply.to_string().contains("handler_timeout"));
}
