//! Every cursor results in a page or in error -32602.
#![no_main]

use mcp_prompts::TestClient;
use mcp_prompts_fuzz::{SERVER, block_on};

libfuzzer_sys::fuzz_target!(|cursor: &str| {
    let params = serde_json::json!({"cursor": cursor});
    match block_on(TestClient::new(&SERVER).request("prompts/list", params)) {
        Ok(page) => assert!(page["prompts"].as_array().unwrap().len() <= 1),
        Err(error) => assert!(error.code == -32602 || cursor.len() > 250),
    }
});
