//! Prompts as tools: names, instructions, and the absence of word binding.

use std::collections::HashSet;

use mcp_prompts::{Argument, Error, Prompt, RpcError, TestClient};
use serde_json::{Value, json};

use crate::simulation::Host;
use crate::{assert_contains, create_builder};

/// Creates a prompt that returns its name.
fn create_prompt(name: &str) -> Prompt {
    Prompt::builder(name).handler(|_, cx| cx.name().to_owned())
}

async fn call_tool(client: &TestClient, name: &str, arguments: Value) -> Result<Value, RpcError> {
    let params = json!({"name": name, "arguments": arguments});
    Ok(client.request("tools/call", params).await?["content"][0]["text"].take())
}

#[tokio::test]
async fn tool_names_are_valid_and_unique() {
    let long_name = "x".repeat(70);
    let longer_name = "x".repeat(71);
    let names = [
        "a.b",
        "a_b",
        "c.d_e",
        "c_d.e",
        "git.clean",
        &long_name,
        &longer_name,
    ];
    let server = create_builder(names.map(create_prompt))
        .prompts_as_tools()
        .build()
        .unwrap();
    let client = TestClient::new(&server);
    let listing = client.request("tools/list", json!({})).await.unwrap();
    let tools = listing["tools"].as_array().unwrap().iter();
    let tool_names = Vec::from_iter(tools.map(|tool| tool["name"].as_str().unwrap()));
    assert_eq!(HashSet::<_>::from_iter(&tool_names).len(), names.len());
    assert_eq!([tool_names[1], tool_names[4]], ["a_b", "git_clean"]);
    for (tool_name, prompt_name) in tool_names.into_iter().zip(names) {
        assert!(
            tool_name.len() <= 64 && !tool_name.contains('.'),
            "{tool_name}"
        );
        assert_eq!(
            call_tool(&client, tool_name, json!({})).await.unwrap(),
            prompt_name
        );
    }
    assert_eq!(
        call_tool(&client, "git.clean", json!({})).await.unwrap(),
        "git.clean"
    );
    assert!(client.get("git_clean", &[]).await.is_err());

    server.remove("a_b");
    let listing = client.request("tools/list", json!({})).await.unwrap();
    assert_eq!(listing["tools"][0]["name"], "a_b");
}

#[tokio::test]
async fn tool_name_does_not_bypass_middleware_or_visibility() {
    let builder = create_builder(["git.clean", "git.push"].map(create_prompt))
        .prompts_as_tools()
        .visible(|_, cx| cx.name() != "git.push")
        .around(|cx, next| {
            Box::pin(async move {
                if cx.name() == "git.clean" {
                    return Err(Error::refused("Blocked."));
                }
                next.await
            })
        });
    let client = TestClient::new(&builder.build().unwrap());
    assert_eq!(
        call_tool(&client, "git_clean", json!({})).await.unwrap(),
        "Blocked."
    );
    let error = call_tool(&client, "git_push", json!({})).await.unwrap_err();
    assert!(
        error.message.starts_with("Unknown tool \"git_push\""),
        "{error}"
    );
}

#[tokio::test]
async fn instructions_name_the_visible_tools() {
    let builder = create_builder(["git.clean", "secret"].map(create_prompt))
        .instructions("Be brief.")
        .visible(|info, _| info.name != "secret");
    let client = TestClient::new(&builder.prompts_as_tools().build().unwrap());
    let result = client.request("server/discover", json!({})).await.unwrap();
    let instructions = result["instructions"].as_str().unwrap();
    assert!(instructions.starts_with("Be brief.\n\n"), "{instructions}");
    assert_contains(instructions, "as tools: git_clean. ");

    let client = TestClient::new(&create_builder([create_prompt("a")]).build().unwrap());
    let result = client.request("server/discover", json!({})).await.unwrap();
    assert_eq!(result["instructions"], Value::Null);
}

#[tokio::test]
async fn tool_calls_are_not_adapted() {
    let echo = Prompt::builder("echo").argument(Argument::new("text"));
    let echo = echo.handler(|values, _| values.get("text").unwrap_or_default().to_owned());
    let server = create_builder([echo]).prompts_as_tools().build().unwrap();
    let expected = TestClient::new(&server)
        .request("tools/list", json!({}))
        .await;
    for host in [
        Host::ClaudeCode,
        Host::GeminiCli,
        Host::Opencode,
        Host::Zed,
        Host::Continue,
    ] {
        let client = host.create_client(&server);
        assert_eq!(client.request("tools/list", json!({})).await, expected);
        for text in ["$1", "a b !`c`"] {
            assert_eq!(
                call_tool(&client, "echo", json!({"text": text}))
                    .await
                    .unwrap(),
                text
            );
        }
    }
}
