"""Host adapters by command-line name."""

from .base import HostAdapter
from .claude_code import ClaudeCode
from .codex import Codex
from .copilot_cli import CopilotCli
from .gemini_cli import GeminiCli
from .opencode import Opencode

__all__ = ["ADAPTERS", "HostAdapter"]

ADAPTERS: dict[str, type[HostAdapter]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "copilot-cli": CopilotCli,
    "gemini-cli": GeminiCli,
    "opencode": Opencode,
}
