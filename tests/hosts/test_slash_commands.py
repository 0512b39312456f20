"""The text that the model receives for a slash command, with default server settings.

Each expected text includes its enclosing element or code block, because a host can also pass the
typed words to the model outside the prompt.
"""

import json
import re
import unittest

from support import (
    TEST_DIRECTORY,
    build_directory_command,
    build_team_command,
    is_host_selected,
    run_host,
)

WORD_JOINER = "\u2060"


class SlashCommandTests:
    """The tests that every host with slash commands must pass."""

    host: str
    command_prefix: str

    def decode_text(self, parts: list[str]) -> str:
        """Return the text of the user message `parts`, without the host's encoding."""
        return "\n".join(parts)

    def submit_command(self, server_command: list[str], command_line: str) -> str:
        step = run_host(self.host, server_command, ["--input", self.command_prefix + command_line])
        return self.decode_text(step["model_requests"][-1]["user_text"])

    def test_embedded_resource_and_all_words_reach_the_model(self) -> None:
        text = self.submit_command(build_team_command(), "db_query_help how many orders today")
        self.assertIn("CREATE TABLE orders (id INTEGER PRIMARY KEY", text)
        self.assertIn("<question>how many orders today</question>", text)

    def test_optional_choice_keeps_its_default(self) -> None:
        text = self.submit_command(build_team_command(), "code_review let x = 1")
        self.assertIn("```rust\nlet x = 1\n```", text)

    def test_optional_text_keeps_its_default(self) -> None:
        text = self.submit_command(build_team_command(), "explain_error disk is full")
        self.assertIn("<error>\ndisk is full\n</error>", text)
        self.assertIn("<what-i-was-doing>not stated</what-i-was-doing>", text)

    def test_last_required_argument_takes_the_remaining_words(self) -> None:
        text = self.submit_command(build_team_command(), "draft_release_notes 1.2 fixed a bug")
        self.assertIn("<version>1.2</version> for customers", text)
        self.assertIn("<commits>\nfixed a bug\n</commits>", text)

    def test_dialogue_keeps_its_messages_and_roles(self) -> None:
        text = self.submit_command(build_team_command(), "commit_message fix the login bug")
        turns = re.findall(r"<(user|assistant)>(.*?)</\1>", text, re.DOTALL)
        expected_turns = [
            ("user", "+    timeout: 30"),
            ("assistant", "Wait longer for the bank"),
            ("user", "+    if total >= limit:"),
            ("assistant", "Apply the limit to totals that equal it"),
            ("user", "```diff\nfix the login bug\n```"),
        ]
        self.assertEqual([role for role, _ in turns], [role for role, _ in expected_turns], text)
        for (_, content), (_, expected) in zip(turns, expected_turns, strict=True):
            self.assertIn(expected, content)

    def test_integer_argument(self) -> None:
        text = self.submit_command(build_team_command(), "summarize_incident 41")
        self.assertIn("Summarize incident 41 ", text)
        self.assertIn("<log>\n09:02 deployed 4.18", text)
        self.assertIn("09:42 error rate normal\n</log>", text)

    def test_arguments_placeholder_takes_all_words(self) -> None:
        text = self.submit_command(build_directory_command(), "explain the borrow checker")
        self.assertIn("<topic>the borrow checker</topic>", text)

    def test_indexed_placeholders_take_one_word_each(self) -> None:
        text = self.submit_command(build_directory_command(), "compare red green")
        self.assertIn("<first>red</first> with <second>green</second>", text)

    def test_host_does_not_expand_returned_values(self) -> None:
        note = (TEST_DIRECTORY / "prompts/_data/note.txt").read_text()
        text = self.submit_command(build_directory_command(), "summarize_note new users")
        self.assertIn(f"<note>{note}</note> for <audience>new users</audience>", text)


@unittest.skipUnless(is_host_selected("claude-code"), "claude-code is not selected")
class ClaudeCodeTests(SlashCommandTests, unittest.TestCase):
    host = "claude-code"
    command_prefix = "/mcp__team__"


@unittest.skipUnless(is_host_selected("gemini-cli"), "gemini-cli is not selected")
class GeminiCliTests(SlashCommandTests, unittest.TestCase):
    host = "gemini-cli"
    command_prefix = "/"

    def decode_text(self, parts: list[str]) -> str:
        """Gemini CLI sends the session context and then the prompt as a JSON string."""
        return json.loads(parts[-1])


@unittest.skipUnless(is_host_selected("opencode"), "opencode is not selected")
class OpencodeTests(SlashCommandTests, unittest.TestCase):
    host = "opencode"
    command_prefix = "/team:"

    def decode_text(self, parts: list[str]) -> str:
        """Remove the invisible character with which the server disables opencode's expansions."""
        return super().decode_text(parts).replace(WORD_JOINER, "")

    def test_integer_argument(self) -> None:
        """opencode sends `$1` instead of the number, so the server returns the fallback text."""
        text = self.submit_command(build_team_command(), "summarize_incident 41")
        self.assertIn("summarize_incident", text)
        self.assertRegex(text, r"\b41\b")
        self.assertIn("--prompts-as-tools", text)
