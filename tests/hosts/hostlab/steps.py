"""Runs the steps of a command line inside the namespaces, and records their results."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .adapters import ADAPTERS, HostAdapter
from .isolation import enable_loopback
from .mock_model import Json, MockModelServer, ToolCall, list_messages, list_tools
from .terminal import Terminal, wait_until_stable

TEE_PROXY_PATH = Path(__file__).resolve().with_name("tee_proxy.py")
TERMINAL_TYPE = "xterm-256color"


def run_process(
    command: list[str], environment: dict[str, str], directory: Path, timeout: float
) -> Json:
    """Return the exit code of `command`, which is None after `timeout` seconds, and its output."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        try:
            exit_code = subprocess.run(
                command,
                env=environment,
                cwd=directory,
                timeout=timeout,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            exit_code = None
        output.seek(0)
        return {"exit_code": exit_code, "output": output.read()}


def build_install_script(host: HostAdapter, plugin_directory: str) -> str:
    commands = host.build_plugin_commands(plugin_directory)
    return " && ".join(shlex.join([host.executable_name, *command]) for command in commands)


def summarize_request(request: Json, include_body: bool) -> Json:
    messages = list_messages(request["body"])
    user_parts = [
        part for message in messages if message["role"] == "user" for part in message["parts"]
    ]
    summary = {
        "path": request["path"],
        "user_text": [part for part in user_parts if isinstance(part, str)],
        "messages": [
            message for message in messages if message["role"] not in ("system", "developer")
        ],
        "tool_names": [tool["name"] for tool in list_tools(request["body"])],
    }
    return summary | request if include_body else summary


def run_steps(options: argparse.Namespace) -> Json:
    enable_loopback()
    scratch_directory: Path = options.scratch_directory
    home_directory = scratch_directory / "home"
    project_directory = scratch_directory / "project"
    home_directory.mkdir()
    project_directory.mkdir()
    log_path = scratch_directory / "mcp.jsonl"
    log_path.touch()
    server_command = shlex.split(options.server_command)
    if server_command:
        server_command = [sys.executable, str(TEE_PROXY_PATH), str(log_path), *server_command]
    model = MockModelServer()
    adapter_class = ADAPTERS[options.host]
    host = adapter_class(
        home_directory, project_directory, model.base_url, options.server_name, server_command
    )
    environment = {"PATH": os.environ["PATH"], "TERM": TERMINAL_TYPE, "HOME": str(home_directory)}
    environment |= host.write_configuration()
    if options.overlay:
        shutil.copytree(options.overlay, scratch_directory, dirs_exist_ok=True)

    results: list[Json] = []
    terminal = None
    log = log_path.open()

    def record_step(result: Json) -> None:
        if terminal:
            get_screen = terminal.capture_screen
            wait_until_stable(
                lambda: (get_screen(), len(model.requests), log_path.stat().st_size),
                options.stable_seconds,
                options.timeout,
            )
            result["screen"] = get_screen()
        requests = model.take_requests()
        result["mcp_traffic"] = [json.loads(line) for line in log.readlines()]
        result["model_requests"] = [summarize_request(request, options.raw) for request in requests]
        results.append(result)

    if options.interactive:
        terminal = Terminal(
            scratch_directory / "tmux.sock", [host.executable_name], environment, project_directory
        )
        terminal.wait_for_pattern(host.ready_pattern, options.timeout)
        record_step({"step": "startup"})
    for kind, value in options.steps:
        result = {"step": kind, "value": value}
        if kind == "tool_call":
            model.tool_calls.append(ToolCall(value[0], json.loads(value[1])))
            continue
        if kind in ("shell", "plugin"):
            script = value if kind == "shell" else build_install_script(host, value)
            result |= run_process(
                ["sh", "-c", script], environment, project_directory, options.timeout
            )
        elif terminal is None:
            command = [host.executable_name, *host.build_headless_arguments(value)]
            result |= run_process(command, environment, project_directory, options.timeout)
        elif kind == "keys":
            terminal.send_keys(value.split())
        else:
            terminal.type_text(value)
            terminal.send_keys(["Enter"] if kind == "input" else [])
        record_step(result)
    return {"host": options.host, "steps": results}
