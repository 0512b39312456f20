"""The interface of a host adapter."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

API_KEY = "dummy-api-key-for-the-mock-model"
# Replaces the default MCP timeouts of the hosts, which a loaded machine can exceed.
MCP_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class HostAdapter(ABC):
    """Configures one host. An empty `server_command` means that no MCP server is registered."""

    package_name: ClassVar[str]
    version: ClassVar[str]
    executable_name: ClassVar[str]
    ready_pattern: ClassVar[str]
    """A regular expression that matches the screen once the TUI accepts input."""

    home_directory: Path
    project_directory: Path
    model_url: str
    server_name: str
    server_command: list[str]

    @abstractmethod
    def write_configuration(self) -> dict[str, str]:
        """Write the settings under `home_directory` and return the environment variables."""

    @abstractmethod
    def build_headless_arguments(self, user_input: str) -> list[str]:
        """Return the command-line arguments that submit `user_input` without a TUI."""

    def build_plugin_commands(self, plugin_directory: str) -> list[list[str]]:
        """Return the arguments of each command that installs the plugin named `server_name`."""
        raise NotImplementedError(f"{self.executable_name} cannot install an exported plugin")

    def build_marketplace_commands(self, directory: str, install_verb: str) -> list[list[str]]:
        """Return the commands that add `directory` as a marketplace and install its plugin."""
        return [
            ["plugin", "marketplace", "add", directory],
            ["plugin", install_verb, f"{self.server_name}@{self.server_name}"],
        ]

    def build_mcp_servers(self) -> dict[str, Any]:
        """Return the `mcpServers` object of the common `command` and `args` format."""
        if not self.server_command:
            return {}
        return {
            self.server_name: {"command": self.server_command[0], "args": self.server_command[1:]}
        }

    def write_file(self, relative_path: str, content: str | dict[str, Any]) -> None:
        """Write `content`, as JSON unless it is a string, under `home_directory`."""
        path = self.home_directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
