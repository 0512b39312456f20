//! The tracing span of a request. Its fields follow OpenTelemetry's conventions for MCP, and never
//! contain the value of an argument.

use tracing::Span;
use tracing::field::Empty;

use crate::message_format::{truncate_text, truncate_text_to};
use crate::protocol::{Params, Peer, Request, Revision};

pub(crate) fn create_span(request: &Request<'_>, peer: &Peer, revision: Revision) -> Span {
    // The macro evaluates its fields only if the span is enabled, so these are closures.
    let get_method = || truncate_text(request.params.get_method_name());
    let get_name = || request.get_name().map(|name| truncate_text_to(name, 128));
    let is_tool_call = matches!(request.params, Params::CallTool(_));
    tracing::info_span!(
        target: "mcp_prompts",
        "mcp.request",
        otel.name = [get_method(), get_name().unwrap_or_default()].join(" ").trim_end(),
        otel.kind = "server",
        otel.status_code = Empty,
        mcp.method.name = &*get_method(),
        mcp.protocol.version = revision.as_str(),
        jsonrpc.request.id = &*truncate_text(&request.id.to_string()),
        gen_ai.prompt.name = get_name().filter(|_| !is_tool_call).as_deref(),
        gen_ai.tool.name = get_name().filter(|_| is_tool_call).as_deref(),
        network.transport = peer.transport,
        traceparent = request.metadata.traceparent.as_deref().map(truncate_text).as_deref(),
        "error.type" = Empty,
        rpc.response.status_code = Empty,
    )
}

/// `code` is `None` if the failure is sent as a tool's result.
pub(super) fn record_failure(span: &Span, code: Option<i32>) {
    if !span.is_disabled() {
        let code = code.map(|code| code.to_string());
        span.record("otel.status_code", "error");
        span.record("error.type", code.as_deref().unwrap_or("tool_error"));
        span.record("rpc.response.status_code", code);
    }
}
