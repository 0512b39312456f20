"""Runs hostlab for the tests."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

TEST_DIRECTORY = Path(__file__).resolve().parent
HOST_TIMEOUT_SECONDS = 300

Step = dict[str, Any]


def get_program_path(name: str) -> str:
    """Return the path of a program that `tests/hosts/run` has built."""
    return str(Path(os.environ["PROGRAM_DIRECTORY"], name))


def is_host_selected(host: str) -> bool:
    return host in os.environ["HOSTS"].split()


def build_team_command() -> list[str]:
    return [get_program_path("examples/team")]


def build_directory_command(*options: str) -> list[str]:
    return [get_program_path("mcp-prompts"), "--dir", str(TEST_DIRECTORY / "prompts"), *options]


def run_host(host: str, server_command: list[str], step_arguments: list[str]) -> Step:
    """Return the result of the last step. All steps must succeed, and it must call the model."""
    command = [sys.executable, "-B", "-m", "hostlab", host, f"--timeout={HOST_TIMEOUT_SECONDS}"]
    command += ["--server-command", shlex.join(server_command), *step_arguments]
    *setup_steps, step = json.loads(subprocess.check_output(command, cwd=TEST_DIRECTORY))["steps"]
    for setup_step in setup_steps:
        if setup_step["exit_code"] != 0:
            raise AssertionError(f"a setup step of {host} failed: {setup_step}")
    if step["exit_code"] != 0 or not step["model_requests"]:
        raise AssertionError(
            f"{host} exited with code {step['exit_code']} after "
            f"{len(step['model_requests'])} model requests; output:\n{step['output']}\n"
            f"last MCP messages:\n{json.dumps(step['mcp_traffic'][-2:], indent=2)}"
        )
    return step


def list_request_params(step: Step, method: str) -> list[dict[str, Any]]:
    """Return the parameters of each request for `method` that the host sent to the server."""
    messages = (record["message"] for record in step["mcp_traffic"] if record["sender"] == "client")
    return [message["params"] for message in messages if message.get("method") == method]
