"""Mock server for the Gemini, OpenAI Chat, OpenAI Responses and Anthropic Messages APIs."""

import json
import re
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
REPLY_TEXT = "MOCK_REPLY"


@dataclass(frozen=True)
class ToolCall:
    """A call to the first offered tool whose name matches `name_pattern`."""

    name_pattern: str
    arguments: Json


def create_identifier() -> str:
    """Return a unique ID; Claude Code merges messages and tool calls whose IDs are equal."""
    return f"id_{uuid.uuid4().hex}"


def list_tools(body: Json) -> list[Json]:
    """Return the function tools of the request `body`, with their `namespace` if any."""
    tools: list[Json] = []
    declared = list(body.get("tools") or [])
    for item in body.get("input") or []:
        declared += item.get("tools") or []
    for tool in declared:
        if tool.get("type") == "namespace":
            tools += [{**member, "namespace": tool["name"]} for member in tool["tools"]]
        else:
            tools += tool.get("functionDeclarations") or [tool.get("function", tool)]
    return [tool for tool in tools if "name" in tool]


def list_messages(body: Json) -> list[Json]:
    """Return the `role` and `parts` of each message in `body`; text parts become strings."""
    messages = []
    for item in body.get("contents") or body.get("messages") or body.get("input") or []:
        content = item.get("parts") or item.get("content") or [item]
        parts = (
            [content] if isinstance(content, str) else [part.get("text", part) for part in content]
        )
        messages.append({"role": item.get("role") or item.get("type"), "parts": parts})
    return messages


def build_gemini_events(tool: Json | None) -> list[Json]:
    part = (
        {"functionCall": {"name": tool["name"], "args": tool["arguments"]}}
        if tool
        else {"text": REPLY_TEXT}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def build_chat_events(tool: Json | None) -> list[Json]:
    delta: Json = {"role": "assistant", "content": REPLY_TEXT}
    if tool:
        function = {"name": tool["name"], "arguments": json.dumps(tool["arguments"])}
        delta = {
            "tool_calls": [
                {"index": 0, "id": create_identifier(), "type": "function", "function": function}
            ]
        }
    choices: list[Json] = [
        {"delta": delta},
        {"delta": {}, "finish_reason": "tool_calls" if tool else "stop"},
    ]
    return [
        {"id": "1", "object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]}
        for choice in choices
    ]


def build_responses_events(tool: Json | None) -> list[Json]:
    item: Json = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": REPLY_TEXT}],
    }
    if tool:
        item = {
            "type": "function_call",
            "call_id": create_identifier(),
            **tool,
            "arguments": json.dumps(tool["arguments"]),
        }
    return [
        {"type": "response.created", "response": {"id": "response_1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response_1"}},
    ]


def build_anthropic_events(tool: Json | None) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": REPLY_TEXT}
    if tool:
        block = {"type": "tool_use", "id": create_identifier(), "name": tool["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(tool["arguments"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": create_identifier(),
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if tool else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


class MockModelServer(ThreadingHTTPServer):
    """Records each request, and replies with the next of `tool_calls` or with `REPLY_TEXT`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.requests: list[Json] = []
        self.tool_calls: list[ToolCall] = []
        self.base_url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take_requests(self) -> list[Json]:
        """Return the requests received since the previous call."""
        requests = self.requests
        self.requests = []
        return requests

    def take_tool_call(self, body: Json) -> Json | None:
        """Consume the first of `tool_calls` if the request `body` offers a matching tool."""
        for tool in list_tools(body):
            if self.tool_calls and re.search(self.tool_calls[0].name_pattern, tool["name"]):
                arguments = self.tool_calls.pop(0).arguments
                return {key: tool[key] for key in ("name", "namespace") if key in tool} | {
                    "arguments": arguments
                }
        return None


class RequestHandler(BaseHTTPRequestHandler):
    server: MockModelServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
        path = self.path.partition("?")[0]
        if path.endswith((":countTokens", "/count_tokens")):
            return self.send_body(
                "application/json", json.dumps({"totalTokens": 1, "input_tokens": 1})
            )
        self.server.requests.append({"path": path, "body": body})
        if path.endswith(":generateContent"):
            return self.send_body("application/json", json.dumps(build_gemini_events(None)[0]))
        builders = {
            ":streamGenerateContent": build_gemini_events,
            "/chat/completions": build_chat_events,
            "/responses": build_responses_events,
            "/messages": build_anthropic_events,
        }
        build_events = next(
            (builder for suffix, builder in builders.items() if path.endswith(suffix)), None
        )
        if build_events is None:
            return self.send_error(404)
        stream = ""
        for event in build_events(self.server.take_tool_call(body)):
            stream += f"event: {event['type']}\n" if "type" in event else ""
            stream += f"data: {json.dumps(event)}\n\n"
        stream += "data: [DONE]\n\n" if build_events is build_chat_events else ""
        self.send_body("text/event-stream", stream)

    def send_body(self, content_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Suppress the access log."""
