//! A modified `requestState` is always rejected, and no elicitation answer causes an internal error.
#![no_main]

use std::sync::LazyLock;

use mcp_prompts_fuzz::{SERVER, block_on};
use serde_json::{Value, json};

fn get_prompt(state: Option<&str>, answers: Value) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    let params =
        json!({"name": "asks", "requestState": state, "inputResponses": answers, "_meta": meta});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": params});
    let response = block_on(SERVER.session().handle(request.to_string().as_bytes()));
    serde_json::from_slice(&response.unwrap()).unwrap()
}

static VALID_STATE: LazyLock<String> = LazyLock::new(|| {
    let response = get_prompt(None, json!({"one": {"action": "decline"}}));
    response["result"]["requestState"].as_str().unwrap().into()
});

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str, &str)| {
    let (offset, removed_length, inserted_text, answer) = input;
    let start = usize::from(offset).min(VALID_STATE.len());
    let end = (start + usize::from(removed_length)).min(VALID_STATE.len());
    let state = [&VALID_STATE[..start], inserted_text, &VALID_STATE[end..]].concat();
    let content = serde_json::from_str::<Value>(answer)
        .unwrap_or_else(|_| json!({"tones": answer, "count": answer}));
    let response = json!({"action": "accept", "content": content});
    if state != *VALID_STATE {
        assert!(get_prompt(Some(&state), json!({"two": response}))["error"].is_object());
    }
    assert_ne!(
        get_prompt(None, json!({"one": response}))["error"]["code"],
        -32603
    );
});
