// The official client verifies each file that it reads against the skill's digests and front matter.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";

import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { connectClient } from "./support/client.ts";
import { LATEST_HANDSHAKE_AND_STATELESS } from "./support/revisions.ts";
import { SKILL_DIRECTORY, getProgramPath, startHttpServer } from "./support/server.ts";

async function openStdio(): Promise<Transport> {
  return new StdioClientTransport({ command: getProgramPath("examples/conformance"), env: { SKILL_DIRECTORY } });
}

async function openHttp(t: TestContext): Promise<Transport> {
  const server = await startHttpServer("examples/conformance", { SKILL_DIRECTORY });
  t.after(server.stop);
  return new StreamableHTTPClientTransport(new URL(server.url));
}

for (const openTransport of [openStdio, openHttp]) {
  for (const revision of LATEST_HANDSHAKE_AND_STATELESS) {
    test(`TypeScript client lists and reads a skill, ${openTransport.name}, ${revision}`, async (t) => {
      const client = new SkillsClient(await connectClient(t, await openTransport(t), revision));
      const [skill] = (await client.list()).skills;
      assert.equal(skill.uri, "skill://release-notes/SKILL.md");
      assert.deepEqual((await client.get(skill.uri)).skill, skill);

      for (const path of ["SKILL.md", "references/style guide.md", "templates/colour.png"]) {
        const file = await client.read(skill, path);
        assert(file.verified);
        assert.deepEqual(Buffer.from(file.bytes), readFileSync(join(SKILL_DIRECTORY, "release-notes", path)));
      }
      const { resources } = await client.readDirectory("skill://release-notes");
      assert.deepEqual(
        resources.map(({ name }) => name),
        ["release-notes", "references", "templates"],
      );
    });
  }
}
