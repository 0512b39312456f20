use std::sync::{Arc, Mutex};

use axum::extract::Request;
use mcp_prompts::{Caller, Context, Error, Server, ServerBuilder, prompt, resource, text};
use rmcp::ServerHandler;
use serde_json::json;

use crate::client::{
    CONNECTION_MODES, Client, TestUser, call_method, collect_field, complete_argument,
    create_prompt_reference, create_router, get_prompt_text,
};
use crate::native;
use crate::wrapped::{EmptyHandler, FullHandler};

#[derive(Clone)]
struct Tenant(&'static str);

#[prompt(tags = ["admin"])]
fn purge(#[arg(complete = ["all"])] target: &str, cx: Context<'_>) -> String {
    let caller_id = &cx.caller().unwrap().id;
    let tenant = cx.extension::<Tenant>().unwrap().0;
    text!("{caller_id} purges {target} of {tenant}")
}

#[resource(uri = "vault://{key}", tags = ["admin"])]
fn vault(#[arg(complete = ["root"])] key: &str) -> String {
    key.into()
}

fn create_scoped_builder() -> ServerBuilder {
    native::create_builder()
        .prompts_as_tools()
        .require_scope("admin", "admin")
}

async fn add_caller_extension(mut request: Request) -> Request {
    let token = request.headers()["authorization"]
        .to_str()
        .unwrap()
        .trim_start_matches("Bearer ")
        .to_owned();
    request
        .extensions_mut()
        .insert(Caller::new(&token).scopes([token]));
    request.extensions_mut().insert(Tenant("acme"));
    request
}

#[tokio::test]
async fn application_middleware_provides_caller() {
    for mode in CONNECTION_MODES.into_iter().filter(|mode| mode.is_http) {
        let handler = create_scoped_builder()
            .prompts([PURGE])
            .resources([VAULT])
            .build()
            .unwrap()
            .wrap_rmcp(FullHandler);
        let app = create_router(handler).layer(axum::middleware::map_request(add_caller_extension));
        let admin = mode
            .connect_http(TestUser::new(false), app.clone(), Some("admin"))
            .await;
        assert_eq!(
            get_prompt_text(&admin, "purge", json!({"target": "logs"}))
                .await
                .unwrap(),
            "admin purges logs of acme"
        );
        assert_eq!(
            call_method(&admin, "resources/read", json!({"uri": "vault://a"}))
                .await
                .unwrap()["contents"][0]["text"],
            "a"
        );
        let list = call_method(&admin, "prompts/list", json!({}))
            .await
            .unwrap();
        assert!(collect_field(&list["prompts"], "name").contains(&"purge"));
        assert_eq!(
            list["cacheScope"].as_str(),
            (!mode.has_handshake).then_some("private")
        );

        let guest = mode
            .connect_http(TestUser::new(false), app, Some("guest"))
            .await;
        assert_eq!(
            get_prompt_text(&guest, "purge", json!({"target": "logs"}))
                .await
                .unwrap_err()
                .message,
            "no such prompt"
        );
    }
}

async fn probe_admin_entries(client: &Client) -> String {
    let mut responses = vec![
        complete_argument(client, create_prompt_reference("purge"), "target").await,
        complete_argument(
            client,
            json!({"type": "ref/resource", "uri": "vault://{key}"}),
            "key",
        )
        .await,
        call_method(client, "resources/read", json!({"uri": "vault://root"})).await,
    ];
    for method in ["prompts/list", "tools/list", "resources/templates/list"] {
        responses.push(call_method(client, method, json!({})).await);
    }
    for (method, name) in [
        ("prompts/get", "purge"),
        ("prompts/get", "purgee"),
        ("tools/call", "purge"),
    ] {
        responses.push(call_method(client, method, json!({"name": name})).await);
    }
    format!("{responses:#?}")
}

#[tokio::test]
async fn hidden_entries_are_indistinguishable_from_absent_ones() {
    async fn compare_responses(wrapped: impl ServerHandler + Clone) {
        for mode in CONNECTION_MODES {
            let hidden = create_scoped_builder()
                .prompts([PURGE])
                .resources([VAULT])
                .build()
                .unwrap()
                .wrap_rmcp(wrapped.clone());
            let absent = create_scoped_builder()
                .build()
                .unwrap()
                .wrap_rmcp(wrapped.clone());
            let hidden = mode.connect_handler(hidden).await;
            let absent = mode.connect_handler(absent).await;
            assert_eq!(
                probe_admin_entries(&hidden).await,
                probe_admin_entries(&absent).await
            );
        }
    }
    tokio::join!(
        compare_responses(EmptyHandler),
        compare_responses(FullHandler)
    );
}

#[tokio::test]
async fn middleware_wraps_only_native_prompts() {
    for mode in CONNECTION_MODES {
        let prompt_names = Arc::new(Mutex::new(Vec::new()));
        let audit = prompt_names.clone();
        let server: Server = native::create_builder()
            .around(move |cx, next| {
                audit.lock().unwrap().push(cx.name().to_owned());
                if cx.argument("topic") == Some("cobol") {
                    Box::pin(async { Err(Error::refused("No.")) })
                } else {
                    next
                }
            })
            .build()
            .unwrap();
        let client = mode.connect_handler(server.wrap_rmcp(FullHandler)).await;
        assert_eq!(
            get_prompt_text(&client, "quiz", json!({"topic": "cobol"}))
                .await
                .unwrap_err()
                .message,
            "No."
        );
        get_prompt_text(&client, "wrapped_only", json!({}))
            .await
            .unwrap();
        get_prompt_text(&client, "quiz", json!({"topic": "go"}))
            .await
            .unwrap();
        assert_eq!(*prompt_names.lock().unwrap(), ["quiz", "quiz"]);
    }
}
