//! Sends a request through the codec, so that `--json` prints exactly what a client receives.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::protocol::Revision;
use crate::protocol::RpcError;
use crate::server::Server;

#[derive(Deserialize)]
struct Response {
    #[serde(default)]
    result: Value,
    error: Option<RpcError>,
}

/// Returns the result of one stateless request. `params` must be a JSON object.
pub(super) async fn send_request(
    server: &Server,
    method: &str,
    mut params: Value,
) -> Result<Value, RpcError> {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": Revision::LATEST.as_str(),
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let response = server
        .session()
        .handle(request.to_string().as_bytes())
        .await;
    let response: Response = serde_json::from_slice(&response.unwrap_or_default())
        .map_err(|error| RpcError::new(RpcError::INTERNAL, format!("Invalid response: {error}")))?;
    response.error.map_or(Ok(response.result), Err)
}

/// Returns the entries of every page of the method `{collection}/list`.
pub(super) async fn fetch_all_pages(
    server: &Server,
    collection: &str,
) -> Result<Vec<Value>, RpcError> {
    let method = format!("{collection}/list");
    let mut entries = Vec::new();
    let mut params = json!({});
    loop {
        let mut page = send_request(server, &method, params).await?;
        if let Value::Array(page_entries) = page[collection].take() {
            entries.extend(page_entries);
        }
        match page.get("nextCursor") {
            Some(cursor) => params = json!({"cursor": cursor}),
            None => return Ok(entries),
        }
    }
}
