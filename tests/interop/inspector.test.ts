import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import type { GetPromptResult, ListPromptsResult } from "@modelcontextprotocol/client";

import { extractText } from "./support/client.ts";
import { startHttpServer, getProgramPath } from "./support/server.ts";

// The Inspector uses the home directory and the keychain. Keep it away from the user's.
const home = mkdtempSync(join(tmpdir(), "mcp-prompts-inspector-"));
after(() => rmSync(home, { recursive: true }));

async function runInspector<Result>(target: string, era: string, ...options: string[]): Promise<Result> {
  const { stdout } = await promisify(execFile)(
    "node_modules/.bin/mcp-inspector",
    ["--cli", target, "--protocol-era", era, ...options],
    { env: { PATH: process.env.PATH, HOME: home, MCP_INSPECTOR_SECRET_STORE: "memory" }, timeout: 60_000 },
  );
  return JSON.parse(stdout);
}

for (const transport of ["stdio", "http"]) {
  for (const era of ["legacy", "modern"]) {
    test(`the Inspector's command line lists and gets prompts: ${transport}, ${era}`, async (t) => {
      const server = transport === "http" ? await startHttpServer("examples/team") : undefined;
      t.after(() => server?.stop());
      const target = server?.url ?? getProgramPath("examples/team");

      const { prompts } = await runInspector<ListPromptsResult>(target, era, "--method", "prompts/list");
      assert(prompts.some(({ title }) => title === "Review code"));
      const getOptions = [
        "--method",
        "prompts/get",
        "--prompt-name",
        "code_review",
        "--prompt-args",
        "code=1/0",
        "language=go",
      ];
      assert.match(extractText(await runInspector<GetPromptResult>(target, era, ...getOptions)), /```go\n1\/0\n```/);
    });
  }
}
