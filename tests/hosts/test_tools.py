"""Prompts as tools, in a host that has no slash commands for prompts."""

import json
import unittest

from support import build_directory_command, is_host_selected, list_request_params, run_host


@unittest.skipUnless(is_host_selected("codex"), "codex is not selected")
class CodexTests(unittest.TestCase):
    def test_dotted_prompt_works_as_a_tool(self) -> None:
        tool_call = ["--tool-call", "git_clean$", json.dumps({"base": "release 2"})]
        server_command = build_directory_command("--prompts-as-tools")
        step = run_host("codex", server_command, [*tool_call, "--input", "hello"])

        # Codex replaces a dot itself, so check the name on the wire as well as the result.
        tool_names = [params["name"] for params in list_request_params(step, "tools/call")]
        self.assertEqual(tool_names, ["git_clean"])
        tool_result = step["model_requests"][-1]["messages"][-1]
        self.assertEqual(tool_result["role"], "function_call_output")
        self.assertIn("merged into <base>release 2</base>.", json.dumps(tool_result["parts"]))
