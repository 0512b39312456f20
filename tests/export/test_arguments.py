"""The arguments that a plugin keeps from a program with its own options."""

import json
import shutil

from support import ExportTestCase

COPY_PATH = "${PLUGIN_ROOT}/server/prompt_directories/1"
TOOLS_OPTION = "--prompts-as-tools"


class ArgumentTests(ExportTestCase):
    def read_arguments(self) -> list[str]:
        [server] = self.read_manifest("mcp.json")["mcpServers"].values()
        return server["args"]

    def test_directory_and_name_are_kept(self) -> None:
        self.write_file("export/greet.md", "Greet.")
        for directory in ("export", str(self.directory / "export")):
            self.run_program("mcp-prompts", "--dir", directory, "export", "--name=plugin", "plugin")
            expected = ["--dir", COPY_PATH, "--name=plugin", TOOLS_OPTION]
            self.assertEqual(self.read_arguments(), expected)

    def test_mcp_subcommand_is_kept(self) -> None:
        self.run_program("examples/clap_app", "mcp", "export", "plugin")
        self.assertEqual(self.read_arguments(), ["mcp", TOOLS_OPTION])

    def test_other_value_is_refused(self) -> None:
        for options in (["--file", "s3cret"], ["--file=s3cret"]):
            arguments = [*options, "mcp", "export", "plugin"]
            result = self.run_program("examples/clap_app", *arguments, exit_code=2)
            self.assertIn("may be a secret", result.stderr)
            self.assertNotIn("s3cret", result.stderr)
            self.assertFalse(self.plugin.exists())

    def test_explicit_arguments_replace_the_command_line(self) -> None:
        arguments = ["--file=s3cret", "mcp", "export", "plugin", "--", "--file=TODO.md", "mcp"]
        self.run_program("examples/clap_app", *arguments)
        self.assertEqual(self.read_arguments(), ["--file=TODO.md", "mcp", TOOLS_OPTION])

    def test_several_directories_with_a_tilde_and_external_links(self) -> None:
        self.write_file("commands/greet.md", "Greet.")
        self.write_file(".dotfiles/SKILL.md", "---\nname: pdf\ndescription: Read.\n---\nRead.")
        self.write_file(".dotfiles/forms.txt", "Forms.")
        self.write_file(".dotfiles/.env", "s3cret")
        skill = self.directory / "skills/pdf"
        skill.mkdir(parents=True)
        for path in (self.directory / ".dotfiles").iterdir():
            (skill / path.name.lstrip(".")).symlink_to(path)
        arguments = ["--dir", "~/commands", "--allow-external-links", "export", "plugin"]
        self.run_program("mcp-prompts", *arguments, "--dir=skills")

        copies = sorted(path.name for path in (self.plugin / "skills/pdf").iterdir())
        self.assertEqual(copies, ["SKILL.md", "forms.txt"])
        for name in ("commands", "skills", ".dotfiles"):
            shutil.rmtree(self.directory / name)
        words = [word.replace("${PLUGIN_ROOT}", str(self.plugin)) for word in self.read_arguments()]
        listing = self.run_program(self.plugin / "server/prompts", *words, "list", "--json")
        names = [prompt["name"] for prompt in json.loads(listing.stdout)["prompts"]]
        self.assertEqual(names, ["greet", "pdf"])
