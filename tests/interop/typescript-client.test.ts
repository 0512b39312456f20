import assert from "node:assert/strict";
import { type TestContext, describe, test } from "node:test";

import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { TWO_FORM_PROMPT, connectClient, extractText } from "./support/client.ts";
import { LATEST, REVISIONS } from "./support/revisions.ts";
import { type Program, startHttpServer, getProgramPath } from "./support/server.ts";

interface TestTransport {
  transport: Transport;
  /** Resolves once a client of a handshake version can receive notifications. */
  notificationStreamReady: Promise<void>;
}

async function openStdio(_: TestContext, program: Program): Promise<TestTransport> {
  return {
    transport: new StdioClientTransport({ command: getProgramPath(program) }),
    notificationStreamReady: Promise.resolve(),
  };
}

async function openHttp(t: TestContext, program: Program): Promise<TestTransport> {
  const server = await startHttpServer(program);
  t.after(server.stop);
  const stream = Promise.withResolvers<void>();
  const transport = new StreamableHTTPClientTransport(new URL(server.url), {
    fetch: async (url, init) => {
      const response = await fetch(url, init);
      if (init?.method === "GET" && response.ok) stream.resolve();
      return response;
    },
  });
  return { transport, notificationStreamReady: stream.promise };
}

for (const openTransport of [openStdio, openHttp]) {
  // 2024-11-05 has no Streamable HTTP.
  for (const revision of REVISIONS.filter((revision) => openTransport === openStdio || revision > "2024-11-05")) {
    describe(`TypeScript client, ${openTransport.name}, ${revision}`, () => {
      test("lists, gets and completes prompts", async (t) => {
        const client = await connectClient(t, (await openTransport(t, "examples/team")).transport, revision);
        assert.equal(client.getServerVersion()?.name, "team");

        const review = (await client.listPrompts()).prompts.find(({ name }) => name === "code_review");
        assert.equal(review?.title, revision >= "2025-06-18" ? "Review code" : undefined);
        const declared = review?.arguments?.map(({ name, required }) => [name, required]);
        assert.deepEqual(declared, [
          ["code", true],
          ["language", false],
        ]);

        const code = 'print("naïve 🦀")\n\tpass';
        const result = await client.getPrompt({ name: "code_review", arguments: { code, language: "python" } });
        assert(extractText(result).includes(`\`\`\`python\n${code}\n\`\`\``), extractText(result));
        await assert.rejects(client.getPrompt({ name: "code_review" }), { code: -32602 });

        const ref = { type: "ref/prompt", name: "code_review" } as const;
        const { completion } = await client.complete({ ref, argument: { name: "language", value: "py" } });
        assert.equal(completion.values[0], "python");
      });

      test("reads the resources that prompts embed", async (t) => {
        const client = await connectClient(t, (await openTransport(t, "examples/team")).transport, revision);
        assert((await client.listResources()).resources.some(({ uri }) => uri === "db://schema"));
        const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
        const ref = { type: "ref/resource", uri: uriTemplate } as const;
        const { completion } = await client.complete({ ref, argument: { name: "service", value: "sea" } });
        const [service] = completion.values;

        const [runbook] = (await client.readResource({ uri: uriTemplate.replace("{service}", service) })).contents;
        assert("text" in runbook && runbook.text.startsWith("# Search"));
        const { messages } = await client.getPrompt({ name: "incident_triage", arguments: { service } });
        assert.deepEqual(messages[0].content, { type: "resource", resource: runbook });
      });

      test("receives list_changed", { timeout: 20_000 }, async (t) => {
        const { transport, notificationStreamReady } = await openTransport(t, "examples/conformance");
        const client = await connectClient(t, transport, revision);
        const isListed = async (): Promise<boolean> =>
          (await client.listPrompts()).prompts.some(({ name }) => name === "test_added");
        const notificationReceived = Promise.withResolvers<void>();
        client.setNotificationHandler("notifications/prompts/list_changed", () => notificationReceived.resolve());
        await (revision === LATEST ? client.listen({ promptsListChanged: true }) : notificationStreamReady);

        assert(!(await isListed()));
        await client.getPrompt({ name: "test_trigger_prompt_change" });
        await notificationReceived.promise;
        assert(await isListed());
      });

      if (revision >= "2025-06-18") {
        test("answers two elicitation requests", async (t) => {
          const fillForm = t.mock.fn(TWO_FORM_PROMPT.answer);
          const client = await connectClient(
            t,
            (await openTransport(t, "examples/conformance")).transport,
            revision,
            fillForm,
          );
          assert.equal(extractText(await client.getPrompt({ name: TWO_FORM_PROMPT.name })), TWO_FORM_PROMPT.text);
          assert.deepEqual(
            fillForm.mock.calls.map((call) => call.arguments[0]),
            [["name"], ["color"]],
          );
        });
      }
    });
  }
}
