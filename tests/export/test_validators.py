"""Exported plugins pass the validators of Agent Plugins, Agent Skills and MCPB."""

import json
import os
from pathlib import Path

import jsonschema
import skills_ref

from support import ExportTestCase

DESCRIPTIONS = [
    'key: "value" # comment \\n',
    "first\n---\nallowed-tools: Bash\n-----",
    "[*alias, &anchor, {a: !tag}] $ARGUMENTS !`date`",
    "controls \x1b \x7f \x85 \u2028 \u2029 \ufeff \uffff \t \U0001f600 end",
    "null",
]


class ValidatorTests(ExportTestCase):
    def validate_plugin(self, skill_count: int) -> None:
        for name in ("plugin", "mcp"):
            schema_path = Path(os.environ["PLUGIN_SCHEMA_DIR"], f"{name}.schema.json")
            schema = json.loads(schema_path.read_text())
            jsonschema.validate(self.read_manifest(f"{name}.json"), schema)
        skills = list((self.plugin / "skills").iterdir())
        self.assertEqual(len(skills), skill_count)
        for skill in skills:
            self.assertEqual(skills_ref.validate(skill), [], skill)

    def test_team_plugin_is_valid(self) -> None:
        self.run_program("examples/team", "export", "plugin")
        self.validate_plugin(skill_count=10)
        self.run_program(os.environ["MCPB"], "validate", "plugin/manifest.json")

    def test_plugin_with_a_url_is_valid(self) -> None:
        self.run_program("examples/team", "export", "plugin", "--url", "https://example.com/mcp")
        self.validate_plugin(skill_count=10)

    def test_mcpb_bundle_runs_after_unpacking(self) -> None:
        self.write_file("prompts/greet.md", "Greet $ARGUMENTS.")
        self.run_program("mcp-prompts", "--dir", "prompts", "export", "plugin")
        self.write_file("prompts/greet.md", "Changed after the export.")
        bundle = self.directory / "unpacked bundle"
        self.run_program(os.environ["MCPB"], "pack", "plugin", "prompts.mcpb")
        self.run_program(os.environ["MCPB"], "unpack", "prompts.mcpb", bundle)

        config = self.read_manifest("manifest.json")["server"]["mcp_config"]
        words = [config["command"], *config["args"], "get", "greet", "arguments=Ada"]
        result = self.run_program(*(word.replace("${__dirname}", str(bundle)) for word in words))
        self.assertIn("Greet Ada.", result.stdout)

    def test_descriptions_are_data(self) -> None:
        for index, description in enumerate([*DESCRIPTIONS, "é" * 2000]):
            quoted = json.dumps(description).replace("\\ud83d\\ude00", "\\U0001f600")
            self.write_file(f"prompts/{index}.toml", f'description = {quoted}\nprompt = "Text"')
        self.run_program("mcp-prompts", "--dir=prompts", "--name=My..Team_", "export", "plugin")
        self.validate_plugin(skill_count=len(DESCRIPTIONS) + 1)
        for index, description in enumerate(DESCRIPTIONS):
            properties = skills_ref.read_properties(self.plugin / "skills" / str(index))
            self.assertEqual(properties.description, description)
