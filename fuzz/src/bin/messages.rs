//! For any input, every output line is valid JSON and the next request gets a response.
#![no_main]

use mcp_prompts_fuzz::{SERVER, block_on};
use serde_json::value::RawValue;

const INITIALIZE: &[u8] =
    br#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26"}}"#;
const PING: &[u8] = br#"{"jsonrpc":"2.0","id":"last","method":"ping"}"#;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut output = Vec::new();
    let input = [INITIALIZE, data, PING].join(&b'\n');
    block_on(SERVER.serve(&input[..], &mut output)).unwrap();
    let output = String::from_utf8(output).unwrap();
    for line in output.lines() {
        serde_json::from_str::<&RawValue>(line).unwrap();
    }
    assert!(output.contains(r#""id":"last","result":{}"#));
});
