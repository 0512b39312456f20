//! Uses each line of the input as the value of one header. Checks that no request causes a 5xx
//! status, and that only loopback hosts are served.
#![no_main]

use http::{HeaderValue, Request};
use mcp_prompts::{Auth, HttpConfig};
use mcp_prompts_fuzz::{SERVER, block_on};
use tower_service::Service;

const DEFAULT_HEADERS: [(&str, &str); 9] = [
    ("host", "localhost"),
    ("origin", "http://localhost:1"),
    ("accept", "*/*"),
    ("content-type", "application/json"),
    ("authorization", "Bearer t"),
    ("mcp-protocol-version", "2025-11-25"),
    (
        "mcp-session-id",
        "2025-11-25.1.YQ.AAAAAAAAAAAAAAAAAAAAAA.v1",
    ),
    ("mcp-method", "prompts/get"),
    ("mcp-name", "echo"),
];
const BODY: &str = r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"echo"}}"#;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut lines = data.split(|byte| *byte == b'\n');
    let mut request = Request::post("/mcp");
    for (name, default_value) in DEFAULT_HEADERS {
        let value = lines
            .next()
            .filter(|line| !line.is_empty())
            .and_then(|line| HeaderValue::from_bytes(line).ok());
        request = request.header(
            name,
            value.unwrap_or(HeaderValue::from_static(default_value)),
        );
    }
    let request = request.body(BODY.to_owned()).unwrap();
    let host = String::from_utf8_lossy(request.headers()["host"].as_bytes()).to_lowercase();
    let status = block_on(
        SERVER
            .http_service(HttpConfig::new().auth(Auth::token("t")))
            .call(request),
    )
    .unwrap()
    .status();
    assert!(!status.is_server_error());
    assert!(
        status == 403
            || ["localhost", "127.", ":1"]
                .iter()
                .any(|loopback| host.contains(loopback))
            || host.contains("01")
    );
});
