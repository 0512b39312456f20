"""opencode. A prompt is `/SERVER:NAME ARGUMENTS`."""

from .base import API_KEY, MCP_TIMEOUT_SECONDS, HostAdapter


class Opencode(HostAdapter):
    package_name = "opencode-ai"
    version = "1.19.6"
    executable_name = "opencode"
    ready_pattern = "Ask anything"

    def write_configuration(self) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model_url}/v1", "apiKey": API_KEY},
            "models": {
                "model": {
                    "attachment": True,
                    "modalities": {"input": ["text", "image"], "output": ["text"]},
                }
            },
        }
        server = {
            "type": "local",
            "command": self.server_command,
            "timeout": MCP_TIMEOUT_SECONDS * 1000,
        }
        settings = {
            "autoupdate": False,
            "share": "disabled",
            "model": "mock/model",
            "enabled_providers": ["mock"],
            "provider": {"mock": provider},
            "agent": {"title": {"disable": True}},
            "mcp": {self.server_name: server} if self.server_command else {},
        }
        self.write_file(".config/opencode/opencode.json", settings)
        features = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{feature}": "1" for feature in features}

    def build_headless_arguments(self, user_input: str) -> list[str]:
        if not user_input.startswith("/"):
            return ["run", user_input]
        # `run` quotes each argument that contains a space, so quoted input needs the TUI.
        command, *words = user_input[1:].split(" ")
        # After `--`, opencode parses a word of digits as a number and fails, so pass `--` only
        # before options.
        separator = ["--"] if any(word.startswith("-") for word in words) else []
        return ["run", "--command", command, *separator, *words]
