"""An exported plugin installs, and its skill delivers the rendered prompt to the model."""

import json
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import TEST_DIRECTORY, build_team_command, get_program_path, is_host_selected, run_host


def list_strings(value: Any) -> Iterator[str]:
    """Yield each string in the JSON `value`, because each model API nests text differently."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from list_strings(item)


def build_tool_call(name_pattern: str, **arguments: str) -> list[str]:
    return ["--tool-call", name_pattern, json.dumps(arguments)]


class PluginTests:
    """The tests that every host runs."""

    host: str

    def build_skill_steps(self, skill: str, tool: str, tool_call: list[str]) -> list[str]:
        """Return the steps that load `skill` and then make `tool_call`."""
        raise NotImplementedError

    def setUp(self) -> None:
        if not is_host_selected(self.host):
            self.skipTest(f"{self.host} is not selected")
        self.setup_steps: list[str] = []
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def export_plugin(self, server_command: list[str], *options: str) -> Path:
        """Export the plugin, and move it to a path that contains spaces."""
        command = [*server_command, "export", "exported", *options]
        subprocess.run(command, cwd=self.directory, stdout=subprocess.DEVNULL, check=True)
        return (self.directory / "exported").rename(self.directory / "moved team plugin")

    def run_skill(self, plugin: Path, skill: str, tool: str, **arguments: str) -> str:
        """Check that the model receives the skill's instructions, and return the tool's result."""
        steps = self.build_skill_steps(skill, tool, build_tool_call(f"{tool}$", **arguments))
        step = run_host(self.host, [], [*self.setup_steps, "--plugin", str(plugin), *steps])
        *history, tool_result = step["model_requests"][-1]["messages"]
        self.assertIn(f"Call the tool `{tool}`", "\n".join(list_strings(history)))
        return "\n".join(list_strings(tool_result))

    def test_skill_of_a_rust_prompt(self) -> None:
        plugin = self.export_plugin(build_team_command())
        result = self.run_skill(plugin, "explain-error", "explain_error", error="full </error>")
        self.assertIn("Explain this error in two sentences.", result)
        self.assertIn("<error>\nfull &lt;/error>\n</error>", result)

    def test_skill_of_a_prompt_file(self) -> None:
        shutil.copytree(TEST_DIRECTORY / "prompts", self.directory / "prompts")
        plugin = self.export_plugin(
            [get_program_path("mcp-prompts"), "--dir=prompts", "--name=team"]
        )
        shutil.rmtree(self.directory / "prompts")
        result = self.run_skill(plugin, "git-clean", "git_clean", base="release 2")
        self.assertIn("merged into <base>release 2</base>.", result)

    def test_skill_of_a_deployed_server(self) -> None:
        # The server runs in the host's network namespace, where every port is free.
        port = "8931"
        server_command = [*build_team_command(), "--prompts-as-tools"]
        plugin = self.export_plugin(server_command, "--url", f"http://127.0.0.1:{port}/mcp")
        start_server = shlex.join([*server_command, "--http", port])
        wait_until_listening = f"until ss -ltn | grep -q :{port}; do sleep 0.1; done"
        self.setup_steps = ["--shell", f"{start_server} & {wait_until_listening}"]
        result = self.run_skill(plugin, "explain-error", "explain_error", error="disk is full")
        self.assertIn("<error>\ndisk is full\n</error>", result)


class ClaudeCodeTests(PluginTests, unittest.TestCase):
    host = "claude-code"

    def build_skill_steps(self, skill: str, tool: str, tool_call: list[str]) -> list[str]:
        search = build_tool_call("^ToolSearch$", query=f"select:mcp__plugin_team_team__{tool}")
        return [*search, *tool_call, "--input", f"/team:{skill} hello"]


class CodexTests(PluginTests, unittest.TestCase):
    host = "codex"

    def build_skill_steps(self, skill: str, tool: str, tool_call: list[str]) -> list[str]:
        return [*tool_call, "--input", f"$team:{skill} hello"]


class CopilotCliTests(PluginTests, unittest.TestCase):
    host = "copilot-cli"

    def build_skill_steps(self, skill: str, tool: str, tool_call: list[str]) -> list[str]:
        return [*build_tool_call("^skill$", skill=skill), *tool_call, "--input", "hello"]


class GeminiCliTests(PluginTests, unittest.TestCase):
    host = "gemini-cli"

    def build_skill_steps(self, skill: str, tool: str, tool_call: list[str]) -> list[str]:
        return [*build_tool_call("^activate_skill$", name=skill), *tool_call, "--input", "hello"]
