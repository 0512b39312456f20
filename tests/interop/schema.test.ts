// Makes the server send each message type. `StdioConnection` validates every message; the assertions here check its
// type and the optional fields of its protocol version.

import assert from "node:assert/strict";
import { type TestContext, describe, test } from "node:test";

import { StdioConnection, buildRequestMeta } from "./schema/connection.ts";
import { type Json, Validator } from "./schema/validator.ts";
import { LATEST, REVISIONS, type Revision } from "./support/revisions.ts";
import { startHttpServer } from "./support/server.ts";

const ELICITATION_CAPABILITIES = { elicitation: { form: {}, url: {} } };
const ALL_CONTENT = { name: "all_content", arguments: { topic: "tides" } };
const SURVEY = { action: "accept", content: { name: "Zoë" } };
const validators = Object.fromEntries(REVISIONS.map((revision) => [revision, new Validator(revision)]));

function startServer(
  t: TestContext,
  revision: Revision,
  capabilities: Json = ELICITATION_CAPABILITIES,
): StdioConnection {
  const server = new StdioConnection(revision, validators[revision], capabilities);
  t.after(server.stop);
  return server;
}

async function startInitializedServer(
  t: TestContext,
  revision: Revision,
  capabilities?: Json,
): Promise<StdioConnection> {
  const server = startServer(t, revision, capabilities);
  await server.initializeSession();
  return server;
}

for (const revision of REVISIONS) {
  describe(`schema of ${revision}`, { timeout: 30_000 }, () => {
    const hasTitles = revision >= "2025-06-18";
    const hasIcons = revision >= "2025-11-25";
    const assertOptionalFields = (entry: Json): void =>
      assert.deepEqual(["title" in entry, "_meta" in entry, "icons" in entry], [hasTitles, hasTitles, hasIcons]);

    test("discovery or initialization", async (t) => {
      const server = startServer(t, revision);
      const discovery = await server.initializeSession();
      const info = discovery.serverInfo ?? discovery._meta["io.modelcontextprotocol/serverInfo"];
      assert.deepEqual(["title" in info, "icons" in info, "websiteUrl" in info], [hasTitles, hasIcons, hasIcons]);
      if (revision === LATEST) return assert(discovery.capabilities.extensions);
      assert.deepEqual((await server.callMethod("ping")).result, {});
      assert.deepEqual((await server.callMethod("logging/setLevel", { level: "info" })).result, {});
    });

    test("lists and pagination", async (t) => {
      const server = await startInitializedServer(t, revision);
      for (const list of ["prompts", "tools"]) {
        const { result: first } = await server.callMethod(`${list}/list`);
        const { result: last } = await server.callMethod(`${list}/list`, { cursor: first.nextCursor });
        assert.deepEqual([first[list].length, last[list].length, last.nextCursor], [4, 2, undefined]);
        assertOptionalFields(first[list][0]);
      }
      assertOptionalFields((await server.callMethod("resources/list")).result.resources[0]);
      assertOptionalFields((await server.callMethod("resources/templates/list")).result.resourceTemplates[0]);
    });

    test("each type of content, from a prompt and from a tool", async (t) => {
      const server = await startInitializedServer(t, revision);
      const audio = revision >= "2025-03-26" ? "audio" : "resource";
      const types = ["text", "image", audio, hasTitles ? "resource_link" : "text", "resource", "resource", "text"];
      const { messages } = (await server.callMethod("prompts/get", ALL_CONTENT)).result;
      assert.deepEqual(
        messages.map(({ content }: Json) => content.type),
        types,
      );
      assert.equal("lastModified" in messages[0].content.annotations, hasTitles);
      const { content } = (await server.callMethod("tools/call", ALL_CONTENT)).result;
      assert.deepEqual(new Set(content.map(({ type }: Json) => type)), new Set(types));
      assert.equal((await server.callMethod("tools/call", { name: "fail" })).result.isError, true);
    });

    test("resources and completions", async (t) => {
      const server = await startInitializedServer(t, revision);
      assert.equal(
        (await server.callMethod("resources/read", { uri: "notes://index" })).result.contents[0].text,
        "tides",
      );
      assert.equal(
        (await server.callMethod("resources/read", { uri: "notes://scan/1" })).result.contents[0].blob,
        "AAH+/w==",
      );
      const complete = async (ref: Json, name: string): Promise<string[]> =>
        (await server.callMethod("completion/complete", { ref, argument: { name, value: "" } })).result.completion
          .values;
      assert.deepEqual(await complete({ type: "ref/prompt", name: "all_content" }, "topic"), ["tides", "time"]);
      assert.deepEqual(await complete({ type: "ref/resource", uri: "notes://scan/{page}" }, "page"), ["1"]);
    });

    test("errors", async (t) => {
      const server = await startInitializedServer(t, revision, {});
      const cases: [Json, number][] = [
        ["{", -32700],
        ["[]", -32600],
        [{ ...server.buildRequest("prompts/list"), jsonrpc: "1.0" }, -32600],
        [server.buildRequest("no/such/method"), -32601],
        [server.buildRequest("prompts/get", { name: "all_contents" }), -32602],
        [server.buildRequest("prompts/get", { name: "all_content", arguments: { count: "many" } }), -32602],
        [server.buildRequest("prompts/list", { cursor: "?" }), -32602],
        [server.buildRequest("prompts/get", { name: "fail" }), -32603],
        [server.buildRequest("resources/read", { uri: "notes://scan/2" }), revision === LATEST ? -32602 : -32002],
        [server.buildRequest("prompts/get", { name: "ask_form" }), revision === LATEST ? -32021 : -32600],
      ];
      if (revision === LATEST) {
        cases.push([server.buildRequest("prompts/list", { _meta: buildRequestMeta({}, "2099-01-01") }), -32022]);
        cases.push([server.buildRequest("prompts/get", { name: "ask_form", requestState: "changed" }), -32602]);
      }
      for (const [request, code] of cases) {
        server.sendMessage(request);
        assert.equal((await server.receiveMessage()).error?.code, code, JSON.stringify(request));
      }
    });

    test("progress", async (t) => {
      const server = await startInitializedServer(t, revision);
      const { params } = await server.callMethod("prompts/get", {
        name: "report_progress",
        _meta: { progressToken: "p" },
      });
      assert.deepEqual([params.progress, params.message], [1, revision >= "2025-03-26" ? "Half way" : undefined]);
      assert((await server.receiveMessage()).result);
    });

    test("list_changed notifications", async (t) => {
      const server = await startInitializedServer(t, revision);
      if (revision === LATEST) {
        const notifications = { promptsListChanged: true, toolsListChanged: true };
        assert.deepEqual(
          (await server.callMethod("subscriptions/listen", { notifications })).params.notifications,
          notifications,
        );
      }
      server.sendMessage(server.buildRequest("prompts/get", { name: "change_list" }));
      const messages = [await server.receiveMessage(), await server.receiveMessage(), await server.receiveMessage()];
      const methods = messages.flatMap(({ method }) => method ?? []);
      assert.deepEqual(methods, ["notifications/prompts/list_changed", "notifications/tools/list_changed"]);
      if (revision === LATEST) {
        server.endInput();
        const { id, result } = await server.receiveMessage();
        assert.equal(result._meta["io.modelcontextprotocol/subscriptionId"], id);
      }
    });

    if (revision === "2025-03-26") {
      test("a batch", async (t) => {
        const server = await startInitializedServer(t, revision);
        server.sendMessage([
          server.buildRequest("prompts/get", ALL_CONTENT),
          server.buildRequest("prompts/get", { name: "fail" }),
        ]);
        assert.deepEqual(
          (await server.receiveMessage()).map((response: Json) => "result" in response),
          [true, false],
        );
      });
    }

    test("elicitation modes that the protocol version supports", async (t) => {
      const server = await startInitializedServer(t, revision);
      if (revision < "2025-06-18") {
        assert((await server.callMethod("prompts/get", { name: "ask_form" })).error);
      } else {
        for (const method of ["prompts/get", "tools/call"]) {
          const { elicitation, result } = await server.callWithElicitation(method, { name: "ask_form" }, SURVEY);
          const types = Object.values<Json>(elicitation.requestedSchema.properties).map(({ type }) => type);
          const list = revision >= "2025-11-25" ? "array" : "string";
          assert.deepEqual(types, ["string", "string", "integer", "number", "boolean", "string", list, "string"]);
          assert.match(JSON.stringify(result), /Zoë none 2 0.5 true green \[Red, Green\] None/);
        }
      }
      if (revision < "2025-11-25") {
        assert((await server.callMethod("prompts/get", { name: "ask_url" })).error);
      } else {
        const { elicitation, result } = await server.callWithElicitation(
          "prompts/get",
          { name: "ask_url" },
          { action: "accept" },
        );
        assert.deepEqual([elicitation.mode, result.messages[0].content.text], ["url", "Agreed: true"]);
      }
    });
  });
}

test("HTTP-specific errors", async (t) => {
  const server = await startHttpServer("everything");
  t.after(server.stop);
  const params = { name: "ask_form", _meta: buildRequestMeta({}) };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "prompts/get", params });
  const validHeaders = {
    "content-type": "application/json",
    "mcp-protocol-version": LATEST,
    "mcp-method": "prompts/get",
    "mcp-name": "ask_form",
  };
  const cases: [Record<string, string>, number, number][] = [
    [{}, 400, -32021],
    [{ "mcp-name": "another" }, 400, -32020],
    [{ origin: "https://example.com" }, 403, -32600],
    [{ "content-type": "text/plain" }, 415, -32600],
  ];
  for (const [changedHeaders, status, code] of cases) {
    const response = await fetch(server.url, { method: "POST", headers: { ...validHeaders, ...changedHeaders }, body });
    const message: Json = await response.json();
    assert.deepEqual([response.status, message.error.code], [status, code]);
    validators[LATEST].validateMessage(message);
  }
});

describe("the closed schema rejects a response of another version that the published schema accepts", () => {
  const cases: [string, Revision, Revision, string, string, Json?][] = [
    ["annotations", "2025-03-26", "2024-11-05", "tools/list", "ListToolsResult"],
    ["title", "2025-06-18", "2025-03-26", "prompts/list", "ListPromptsResult"],
    ["icons", "2025-11-25", "2025-06-18", "prompts/get", "GetPromptResult", ALL_CONTENT],
    ["ttlMs", LATEST, "2025-11-25", "prompts/list", "ListPromptsResult"],
    ["resultType", LATEST, "2025-11-25", "prompts/get", "GetPromptResult", ALL_CONTENT],
  ];
  for (const [field, from, into, method, definition, params] of cases) {
    test(`${field} of ${from} in ${into}`, async (t) => {
      const response = await (await startInitializedServer(t, from)).callMethod(method, params);
      validators[into].validateDefinition("published", definition, response.result);
      assert.throws(
        () => validators[into].validateMessage(response, method),
        new RegExp(`"additionalProperty":"${field}"`),
      );
    });
  }

  test(`a reserved _meta key of ${LATEST} in 2025-11-25`, async (t) => {
    const { result } = await (await startInitializedServer(t, LATEST)).callMethod("prompts/get", ALL_CONTENT);
    const { resultType, ...rest } = result;
    validators["2025-11-25"].validateDefinition("published", "GetPromptResult", rest);
    assert.throws(
      () => validators["2025-11-25"].validateDefinition("closed", "GetPromptResult", rest),
      /"propertyName":"io\./,
    );
  });
});
