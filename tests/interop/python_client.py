"""The official Python client against the examples, over stdio and HTTP in both eras."""

import os
import subprocess
import unittest
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.session import ClientRequestContext, ElicitationFnT
from mcp.extensions.skills.client import SkillsClient

SKILL_DIRECTORY = Path(__file__).resolve().parent / "skills"
# The `conformance` example serves the skills in this directory.
SERVER_ENVIRONMENT = {"SKILL_DIRECTORY": str(SKILL_DIRECTORY)}


def text_of(result: types.GetPromptResult) -> str:
    contents = (message.content for message in result.messages)
    return "\n".join(content.text for content in contents if isinstance(content, types.TextContent))


class Stdio(unittest.IsolatedAsyncioTestCase):
    mode = "auto"
    revision = "2026-07-28"

    @contextmanager
    def serve(self, program: Path) -> Iterator[StdioServerParameters | str]:
        yield StdioServerParameters(command=str(program), env=SERVER_ENVIRONMENT)

    @asynccontextmanager
    async def connect(self, example: str, user: ElicitationFnT | None = None) -> AsyncIterator[Client]:
        with self.serve(Path(os.environ["PROGRAMS"], "examples", example)) as server:
            async with Client(server, mode=self.mode, elicitation_callback=user, read_timeout_seconds=30) as client:
                self.assertEqual(client.protocol_version, self.revision)
                yield client

    async def test_lists_gets_and_completes_prompts(self) -> None:
        async with self.connect("team") as client:
            prompts = {prompt.name: prompt for prompt in (await client.list_prompts()).prompts}
            declared = [(argument.name, argument.required) for argument in prompts["code_review"].arguments or []]
            self.assertEqual(declared, [("code", True), ("language", False)])

            code = 'print("naïve 🦀")\n\tpass'
            result = await client.get_prompt("code_review", {"code": code, "language": "python"})
            self.assertIn(f"```python\n{code}\n```", text_of(result))
            with self.assertRaises(MCPError) as refusal:
                await client.get_prompt("code_review")
            self.assertEqual(refusal.exception.code, types.INVALID_PARAMS)

            reference = types.PromptReference(type="ref/prompt", name="code_review")
            completed = await client.complete(reference, {"name": "language", "value": "py"})
            self.assertEqual(completed.completion.values[0], "python")

    async def test_lists_and_reads_a_skill(self) -> None:
        async with self.connect("conformance") as client:
            skills_client = SkillsClient(client)
            [skill] = (await skills_client.list_skills()).skills
            self.assertEqual(skill.uri, "skill://release-notes/SKILL.md")
            self.assertEqual((await skills_client.get_skill(skill.uri)).skill, skill)
            for path in ["SKILL.md", "references/style guide.md", "templates/colour.png"]:
                file = await skills_client.read_file(skill, path)
                self.assertEqual(file.content, (SKILL_DIRECTORY / "release-notes" / path).read_bytes())
            directory = await skills_client.read_directory("skill://release-notes/templates")
            self.assertEqual([resource.name for resource in directory.resources], ["colour.png", "notes.md"])

    async def test_answers_two_questions(self) -> None:
        answers = {"name": "Zoë", "color": "teal"}
        asked: list[str] = []

        async def user(context: ClientRequestContext, params: types.ElicitRequestParams) -> types.ElicitResult:
            assert isinstance(params, types.ElicitRequestFormParams)
            [field] = params.requested_schema["properties"]
            asked.append(field)
            return types.ElicitResult(action="accept", content={field: answers[field]})

        async with self.connect("conformance", user) as client:
            result = await client.get_prompt("test_input_required_result_multi_round")
        self.assertEqual(text_of(result), "Zoë likes teal.")
        self.assertEqual(asked, ["name", "color"])


class Http(Stdio):
    @contextmanager
    def serve(self, program: Path) -> Iterator[StdioServerParameters | str]:
        command = [str(program), "--http", "127.0.0.1:0"]
        environment = os.environ | SERVER_ENVIRONMENT
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                yield server.stderr.readline().split()[-1]
            finally:
                server.terminate()


class StdioWithHandshake(Stdio):
    mode = "legacy"
    revision = "2025-11-25"


class HttpWithHandshake(Http, StdioWithHandshake):
    pass


if __name__ == "__main__":
    unittest.main(verbosity=2)
