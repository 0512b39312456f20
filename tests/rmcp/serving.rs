use std::time::Duration;

use mcp_prompts::{Context, Server, ServerBuilder, State, prompt};
use rmcp::service::PeerRequestOptions;
use serde_json::json;
use tokio::sync::mpsc;

use crate::client::{
    CONNECTION_MODES, Client, ConnectionMode, call_method, collect_field, complete_argument,
    create_prompt_reference, from_json, get_prompt_text, run_with_timeout,
};
use crate::native;
use crate::wrapped::EmptyHandler;

/// Connects to the server of `builder`, added to a handler that has nothing of its own.
async fn connect_server(mode: ConnectionMode, builder: ServerBuilder) -> Client {
    let adapter = builder.build().unwrap().wrap_rmcp(EmptyHandler);
    mode.connect_handler(adapter).await
}

#[tokio::test]
async fn prompts_are_declared_listed_completed_and_executed() {
    for mode in CONNECTION_MODES {
        let client = connect_server(mode, native::create_builder()).await;
        let capabilities = json!(client.peer_info().unwrap().capabilities);
        assert_eq!(
            capabilities,
            json!({"prompts": {"listChanged": true}, "completions": {}, "resources": {}})
        );

        let list = call_method(&client, "prompts/list", json!({}))
            .await
            .unwrap();
        assert_eq!(
            collect_field(&list["prompts"], "name"),
            ["both", "cite", "quiz"]
        );
        assert_eq!(
            collect_field(&list["prompts"][2]["arguments"], "name"),
            ["topic", "count"]
        );
        assert_eq!(list["prompts"][2]["title"], "Quiz");
        assert_eq!(
            list["cacheScope"].as_str(),
            (!mode.has_handshake).then_some("public")
        );
        assert_eq!((list.get("nextCursor"), list.get("_meta")), (None, None));

        assert_eq!(
            complete_argument(&client, create_prompt_reference("quiz"), "topic")
                .await
                .unwrap(),
            json!(["rust", "go"])
        );
        let revision = if mode.has_handshake {
            "2025-11-25"
        } else {
            "2026-07-28"
        };
        let text = get_prompt_text(&client, "quiz", json!({"topic": "go", "count": 5}))
            .await
            .unwrap();
        assert_eq!(text, format!("5 on go for desk in {revision}"));
    }
}

#[tokio::test]
async fn native_validation_errors_and_limits_apply() {
    for mode in CONNECTION_MODES {
        let client = connect_server(mode, native::create_builder().max_message_size(2000)).await;
        let error = get_prompt_text(&client, "quiz", json!({"count": "$2"}))
            .await
            .unwrap_err();
        assert_eq!(
            (
                error.code.0,
                error.data.unwrap()["faults"].as_array().unwrap().len()
            ),
            (-32602, 2)
        );
        assert_eq!(
            get_prompt_text(&client, "quizz", json!({}))
                .await
                .unwrap_err()
                .data
                .unwrap()["suggestion"],
            "quiz"
        );
        assert_eq!(
            complete_argument(&client, create_prompt_reference("quizz"), "topic")
                .await
                .unwrap_err()
                .code
                .0,
            -32602
        );
        let error = get_prompt_text(&client, "quiz", json!({"topic": "x".repeat(2000)}))
            .await
            .unwrap_err();
        assert!(error.message.contains("max_message_size"), "{error}");
        assert_eq!(
            call_method(&client, "prompts/list", json!({"cursor": "?"}))
                .await
                .unwrap_err()
                .code
                .0,
            -32602
        );
    }
}

#[tokio::test]
async fn linked_resource_can_be_read() {
    for mode in CONNECTION_MODES {
        let client = connect_server(mode, native::create_builder()).await;
        let cited = call_method(&client, "prompts/get", json!({"name": "cite"}))
            .await
            .unwrap();
        let read = call_method(
            &client,
            "resources/read",
            json!({"uri": cited["messages"][0]["content"]["uri"]}),
        )
        .await;
        assert_eq!(read.unwrap()["contents"][0]["text"], "Short sentences.");

        let templates = call_method(&client, "resources/templates/list", json!({}))
            .await
            .unwrap();
        assert_eq!(
            collect_field(&templates["resourceTemplates"], "uriTemplate"),
            ["docs://page/{name}"]
        );
        let template = json!({"type": "ref/resource", "uri": "docs://page/{name}"});
        assert_eq!(
            complete_argument(&client, template, "name").await.unwrap(),
            json!(["style"])
        );
        for uri in ["docs://page/none", "other://none"] {
            let error = call_method(&client, "resources/read", json!({"uri": uri}))
                .await
                .unwrap_err();
            assert_eq!(
                error.code.0,
                if mode.has_handshake { -32002 } else { -32602 }
            );
        }
    }
}

#[tokio::test]
async fn prompts_are_tools_only_when_enabled() {
    for mode in CONNECTION_MODES {
        let quiz = json!({"name": "quiz", "arguments": {"topic": "go"}});
        let client = connect_server(mode, native::create_builder()).await;
        assert_eq!(
            call_method(&client, "tools/call", quiz.clone())
                .await
                .unwrap_err()
                .code
                .0,
            -32601
        );

        let client = connect_server(mode, native::create_builder().prompts_as_tools()).await;
        let tools = call_method(&client, "tools/list", json!({})).await.unwrap();
        assert_eq!(
            tools["tools"][2]["inputSchema"]["properties"]["count"]["type"],
            "integer"
        );
        let result = call_method(&client, "tools/call", quiz).await.unwrap();
        assert!(
            result["content"][0]["text"]
                .as_str()
                .unwrap()
                .starts_with("3 on go"),
            "{result}"
        );
        assert_eq!(
            call_method(&client, "tools/call", json!({"name": "quiz"}))
                .await
                .unwrap()["isError"],
            true
        );
        assert_eq!(
            call_method(&client, "tools/call", json!({"name": "none"}))
                .await
                .unwrap_err()
                .code
                .0,
            -32602
        );
    }
}

#[prompt(blocking)]
fn wait_for_cancellation(
    cx: Context<'_>,
    stop_sender: State<mpsc::UnboundedSender<()>>,
) -> &'static str {
    cx.progress(1.0, None, "started");
    while !cx.is_cancelled() {
        std::thread::sleep(Duration::from_millis(2));
    }
    stop_sender.send(()).unwrap();
    "too late"
}

#[tokio::test]
async fn progress_is_relayed_and_cancellation_stops_handler() {
    for mode in CONNECTION_MODES {
        let (stop_sender, mut stop_receiver) = mpsc::unbounded_channel::<()>();
        let server = Server::builder("native", "1")
            .state(stop_sender)
            .prompts([WAIT_FOR_CANCELLATION])
            .build()
            .unwrap();
        let client = mode.connect_handler(server.wrap_rmcp(EmptyHandler)).await;
        let request = from_json(
            json!({"method": "prompts/get", "params": {"name": "wait_for_cancellation"}}),
        );
        let pending_request = client
            .send_cancellable_request(request, PeerRequestOptions::no_options())
            .await
            .unwrap();
        assert_eq!(client.service().receive_event().await, "started");
        pending_request.cancel(None).await.unwrap();
        assert_eq!(run_with_timeout(stop_receiver.recv()).await, Some(()));
    }
}

#[tokio::test]
async fn handler_timeout_applies() {
    for mode in CONNECTION_MODES {
        let (stop_sender, _stop_receiver) = mpsc::unbounded_channel::<()>();
        let builder = Server::builder("native", "1")
            .state(stop_sender)
            .prompts([WAIT_FOR_CANCELLATION]);
        let server = builder
            .handler_timeout(Duration::from_millis(20))
            .build()
            .unwrap();
        let error = get_prompt_text(
            &mode.connect_handler(server.wrap_rmcp(EmptyHandler)).await,
            "wait_for_cancellation",
            json!({}),
        )
        .await
        .unwrap_err();
        assert!(error.message.contains("handler_timeout"), "{error}");
    }
}

#[tokio::test]
async fn metadata_counts_toward_the_message_size() {
    let builder = native::create_builder().max_message_size(2000);
    let client = connect_server(CONNECTION_MODES[0], builder).await;
    let params = json!({"name": "both", "_meta": {"com.example/note": "x".repeat(3000)}});
    let error = call_method(&client, "prompts/get", params)
        .await
        .unwrap_err();
    assert_eq!(error.code.0, -32600, "{error:?}");
}
