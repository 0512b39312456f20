//! The service mounted in an axum or hyper application.

use axum::extract::Request;
use axum::routing::get;
use hyper_util::rt::TokioIo;
use mcp_prompts::{Caller, Context, HttpConfig, prompt, text};
use reqwest::Method;
use serde_json::json;
use tokio::sync::oneshot;

use crate::client::{Client, get_text, run_with_timeout};
use crate::server::{bind_loopback, create_builder};

#[derive(Clone)]
struct Tenant(&'static str);

fn list_caller_names(cx: Context<'_>) -> Vec<String> {
    vec![
        cx.caller().unwrap().id.clone(),
        cx.extension::<Tenant>().unwrap().0.into(),
    ]
}

#[prompt(blocking)]
fn greet(#[arg(complete = list_caller_names)] greeting: &str, cx: Context<'_>) -> String {
    let names = list_caller_names(cx).join(" of ");
    text!("{greeting} {names}")
}

#[tokio::test]
async fn axum_extensions_reach_handlers_and_completers() {
    let service = create_builder()
        .prompts([GREET])
        .build()
        .unwrap()
        .http_service(HttpConfig::new());
    let add_extensions = axum::middleware::map_request(async |mut request: Request| {
        request.extensions_mut().insert(Caller::new("u-1"));
        request.extensions_mut().insert(Tenant("acme"));
        request
    });
    let app = axum::Router::new()
        .route("/up", get("yes"))
        .route_service("/api/mcp", service.clone())
        .layer(add_extensions);
    let (listener, address) = bind_loopback().await;
    let (shutdown_sender, shutdown_receiver) = oneshot::channel::<()>();
    let server_task = axum::serve(listener, app).with_graceful_shutdown(async move {
        let _ = shutdown_receiver.await;
        service.close_streams();
    });
    let server_task = tokio::spawn(server_task.into_future());

    let client = Client::new(address).set_url(address, "/api/mcp");
    assert_eq!(
        client
            .set_url(address, "/up")
            .send_http(Method::GET, "")
            .await
            .text()
            .await
            .unwrap(),
        "yes"
    );
    let mut streams = Vec::new();
    for client in client.create_version_clients().await {
        assert_eq!(
            get_text(
                &client
                    .get_prompt("greet", json!({"greeting": "Hello"}))
                    .await
            ),
            "Hello u-1 of acme"
        );
        let reference = json!({"type": "ref/prompt", "name": "greet"});
        let argument = json!({"name": "greeting", "value": ""});
        let completed = client
            .call_method(
                "completion/complete",
                json!({"ref": reference, "argument": argument}),
            )
            .await;
        assert_eq!(
            completed["result"]["completion"]["values"],
            json!(["u-1", "acme"])
        );
        streams.push(client.open_notification_stream().await);
    }
    assert_eq!(
        client.call_method("prompts/list", json!({})).await["result"]["cacheScope"],
        "private"
    );
    drop(shutdown_sender);
    run_with_timeout(server_task).await.unwrap().unwrap();
}

#[tokio::test]
async fn service_implements_hyper_service() {
    let service = create_builder()
        .build()
        .unwrap()
        .http_service(HttpConfig::new());
    let (listener, address) = bind_loopback().await;
    tokio::spawn(async move {
        let stream = TokioIo::new(listener.accept().await.unwrap().0);
        hyper::server::conn::http1::Builder::new()
            .serve_connection(stream, service)
            .await
    });
    assert_eq!(
        get_text(
            &Client::new(address)
                .get_prompt("echo", json!({"text": "hi"}))
                .await
        ),
        "hi"
    );
}
