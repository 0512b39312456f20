"""Claude Code. A prompt is `/mcp__SERVER__NAME ARGUMENTS`."""

from .base import API_KEY, MCP_TIMEOUT_SECONDS, HostAdapter


class ClaudeCode(HostAdapter):
    package_name = "@anthropic-ai/claude-code"
    version = "2.1.359"
    executable_name = "claude"
    ready_pattern = "for shortcuts|shift\\+tab"

    def write_configuration(self) -> dict[str, str]:
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [API_KEY[-20:]], "rejected": []},
            "projects": {str(self.project_directory): {"hasTrustDialogAccepted": True}},
            "mcpServers": self.build_mcp_servers(),
        }
        self.write_file(".claude.json", state)
        name = self.server_name
        allowed_tools = [f"mcp__{name}", f"mcp__plugin_{name}_{name}"]
        self.write_file(".claude/settings.json", {"permissions": {"allow": allowed_tools}})
        return {
            "ANTHROPIC_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": self.model_url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(self.home_directory),
            "DISABLE_AUTOUPDATER": "1",
            "MCP_TIMEOUT": str(MCP_TIMEOUT_SECONDS * 1000),
        }

    def build_headless_arguments(self, user_input: str) -> list[str]:
        return ["--print", user_input]

    def build_plugin_commands(self, plugin_directory: str) -> list[list[str]]:
        return self.build_marketplace_commands(plugin_directory, "install")
