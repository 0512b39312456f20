//! The adapter preserves the behaviour of the wrapped handler.

use std::time::Duration;

use mcp_prompts::{CacheScope, Meta, Prompt, Server};
use serde_json::{Value, json};

use crate::client::{
    CONNECTION_MODES, call_method, collect_field, complete_argument, create_prompt_reference,
    from_json, get_prompt_text,
};
use crate::native;
use crate::wrapped::FullHandler;

#[tokio::test]
async fn wrapped_name_and_capabilities_are_preserved() {
    for mode in CONNECTION_MODES {
        let builder = native::create_builder()
            .instructions("Use the prompts.")
            .extension("com.example/audit", Meta::new());
        let client = mode
            .connect_handler(builder.build().unwrap().wrap_rmcp(FullHandler))
            .await;
        let info = json!(client.peer_info().unwrap());
        assert_eq!(info["serverInfo"]["name"], "full");
        assert_eq!(info["instructions"], "Use the tools.\n\nUse the prompts.");
        let capabilities = &info["capabilities"];
        assert_eq!(
            capabilities["resources"],
            json!({"subscribe": true, "listChanged": true})
        );
        assert_eq!(
            (&capabilities["tools"], &capabilities["prompts"]),
            (&json!({}), &json!({"listChanged": true}))
        );
        assert!(capabilities["extensions"]["io.modelcontextprotocol/tasks"].is_object());
        assert_eq!(
            capabilities["extensions"]["com.example/audit"].is_object(),
            !mode.has_handshake
        );
    }
}

#[tokio::test]
async fn requests_are_routed_and_wrapped_name_takes_precedence() {
    for mode in CONNECTION_MODES {
        let client = mode
            .connect_handler(
                native::create_builder()
                    .prompts_as_tools()
                    .build()
                    .unwrap()
                    .wrap_rmcp(FullHandler),
            )
            .await;
        assert_eq!(
            get_prompt_text(&client, "wrapped_only", json!({}))
                .await
                .unwrap(),
            "wrapped wrapped_only"
        );
        assert_eq!(
            get_prompt_text(&client, "both", json!({})).await.unwrap(),
            "wrapped both"
        );
        assert!(
            get_prompt_text(&client, "quiz", json!({"topic": "go"}))
                .await
                .unwrap()
                .starts_with("3 on go")
        );
        assert_eq!(
            get_prompt_text(&client, "none", json!({}))
                .await
                .unwrap_err()
                .message,
            "no such prompt"
        );

        assert_eq!(
            complete_argument(&client, create_prompt_reference("wrapped_only"), "known")
                .await
                .unwrap(),
            json!(["wrapped"])
        );
        assert_eq!(
            complete_argument(&client, create_prompt_reference("wrapped_only"), "other")
                .await
                .unwrap(),
            json!([])
        );
        assert_eq!(
            complete_argument(&client, create_prompt_reference("quiz"), "topic")
                .await
                .unwrap(),
            json!(["rust", "go"])
        );

        let tools = call_method(&client, "tools/list", json!({})).await.unwrap();
        assert_eq!(
            collect_field(&tools["tools"], "name"),
            ["both", "cite", "quiz"]
        );
        let result = call_method(&client, "tools/call", json!({"name": "both"}))
            .await
            .unwrap();
        assert_eq!(result["content"][0]["text"], "wrapped tool");

        let resources = call_method(&client, "resources/list", json!({}))
            .await
            .unwrap();
        assert_eq!(
            collect_field(&resources["resources"], "uri"),
            ["docs://page/wrapped_only", "docs://index"]
        );
        assert_eq!(
            collect_field(&resources["resources"], "name"),
            ["wrapped_only", "index"]
        );
        for (uri, text) in [
            ("docs://page/wrapped_only", "wrapped"),
            ("x://wrapped_only", "wrapped"),
            ("docs://index", "style"),
        ] {
            assert_eq!(
                call_method(&client, "resources/read", json!({"uri": uri}))
                    .await
                    .unwrap()["contents"][0]["text"],
                text
            );
        }
    }
}

#[tokio::test]
async fn merged_pages_use_stricter_cache_hints() {
    for mode in CONNECTION_MODES {
        for (size, expected) in [
            (10, json!([["wrapped_only", "cite", "quiz"], ["both"]])),
            (1, json!([["wrapped_only"], ["both", "cite"], ["quiz"]])),
        ] {
            let builder = native::create_builder()
                .page_size(size)
                .cache(Duration::from_secs(9), CacheScope::Public);
            let client = mode
                .connect_handler(builder.build().unwrap().wrap_rmcp(FullHandler))
                .await;
            let mut pages = vec![
                call_method(&client, "prompts/list", json!({}))
                    .await
                    .unwrap(),
            ];
            while let Some(cursor) = pages.last().unwrap().get("nextCursor") {
                pages.push(
                    call_method(&client, "prompts/list", json!({"cursor": cursor}))
                        .await
                        .unwrap(),
                );
            }
            assert_eq!(
                Value::from_iter(
                    pages
                        .iter()
                        .map(|page| collect_field(&page["prompts"], "name"))
                ),
                expected
            );
            if !mode.has_handshake {
                assert_eq!(
                    (&pages[0]["ttlMs"], &pages[0]["cacheScope"]),
                    (&json!(50), &json!("public"))
                );
                assert_eq!(pages[1]["ttlMs"], 0);
                assert!(
                    pages[1..]
                        .iter()
                        .all(|page| page["cacheScope"] == "private"),
                    "{pages:?}"
                );
            }
        }
    }
}

#[tokio::test]
async fn other_methods_and_notifications_are_forwarded() {
    for mode in CONNECTION_MODES {
        let client = mode
            .connect_handler(
                native::create_builder()
                    .build()
                    .unwrap()
                    .wrap_rmcp(FullHandler),
            )
            .await;
        assert_eq!(
            call_method(&client, "acme/echo", json!({})).await.unwrap()["echo"],
            "acme/echo"
        );
        if mode.has_handshake {
            assert_eq!(
                call_method(&client, "logging/setLevel", json!({"level": "info"}))
                    .await
                    .unwrap(),
                json!({})
            );
            assert_eq!(
                call_method(&client, "resources/subscribe", json!({"uri": "a:b"}))
                    .await
                    .unwrap_err()
                    .message,
                "a:b"
            );
        }
        if mode.has_handshake && !mode.is_http {
            client
                .send_notification(from_json(json!({"method": "acme/poke"})))
                .await
                .unwrap();
            assert_eq!(client.service().receive_event().await, "tools");
        }
    }
}

#[tokio::test]
async fn renamed_tool_is_announced_and_routed_only_if_visible() {
    for mode in CONNECTION_MODES {
        let server = Server::builder("native", "1")
            .prompts_as_tools()
            .prompts(
                ["git.clean", "git.purge"]
                    .map(|name| Prompt::builder(name).handler(|_, _| "native")),
            )
            .visible(|info, _| info.name != "git.purge")
            .build()
            .unwrap();
        let client = mode.connect_handler(server.wrap_rmcp(FullHandler)).await;
        let instructions = json!(client.peer_info().unwrap())["instructions"].to_string();
        assert!(
            instructions.contains("git_clean") && !instructions.contains("purge"),
            "{instructions}"
        );
        let result = call_method(&client, "tools/call", json!({"name": "git_clean"})).await;
        assert_eq!(result.unwrap()["content"][0]["text"], "native");
        let result = call_method(&client, "tools/call", json!({"name": "git_purge"})).await;
        assert_eq!(result.unwrap_err().message, "no such tool");
    }
}
