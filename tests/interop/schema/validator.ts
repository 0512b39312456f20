// Validates messages against a protocol version's official schema, closed so that undefined fields are errors.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";

import type { Revision } from "../support/revisions.ts";

/** Any JSON. Its shape is what is under test. */
export type Json = any;

const RESULT_DEFINITIONS: Record<string, string> = {
  "completion/complete": "CompleteResult",
  initialize: "InitializeResult",
  "logging/setLevel": "EmptyResult",
  ping: "EmptyResult",
  "prompts/get": "GetPromptResult",
  "prompts/list": "ListPromptsResult",
  "resources/list": "ListResourcesResult",
  "resources/read": "ReadResourceResult",
  "resources/templates/list": "ListResourceTemplatesResult",
  "server/discover": "DiscoverResult",
  "subscriptions/listen": "SubscriptionsListenResult",
  "tools/call": "CallToolResult",
  "tools/list": "ListToolsResult",
};

const ERROR_DEFINITIONS: Record<number, string> = {
  [-32020]: "HeaderMismatchError",
  [-32021]: "MissingRequiredClientCapabilityError",
  [-32022]: "UnsupportedProtocolVersionError",
};

/** `name` is the name of the definition or property that `schema` describes. */
function closeSchema(schema: Json, name: string): void {
  // A tool's input may be any JSON Schema.
  if (typeof schema !== "object" || name === "inputSchema") return;
  const defined = Object.keys(schema.properties ?? {});
  if (schema.type === "object" && (name === "_meta" || name.endsWith("MetaObject"))) {
    // Additional keys are allowed, except under the protocol's reserved prefix.
    const unreserved = { not: { pattern: "^io\\.modelcontextprotocol/" } };
    schema.propertyNames = { anyOf: [unreserved, ...defined.map((key) => ({ const: key }))] };
  } else if (defined.length > 0) {
    schema.additionalProperties = false;
  }
  for (const [key, property] of Object.entries(schema.properties ?? {})) closeSchema(property, key);
  // The members of an `allOf` each describe only a part of an object, so they stay open.
  for (const part of [schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])]) closeSchema(part, "");
}

export class Validator {
  readonly #ajv: Ajv | Ajv2020;
  readonly #section: string;
  readonly #definitions: Record<string, Json>;

  constructor(revision: Revision) {
    assert(process.env.MCP_SCHEMA_DIR, "MCP_SCHEMA_DIR is not set: run tests/interop/run");
    const published = JSON.parse(readFileSync(join(process.env.MCP_SCHEMA_DIR, `${revision}.json`), "utf8"));
    this.#section = published.$defs ? "$defs" : "definitions";
    const closed = structuredClone(published);
    this.#definitions = closed[this.#section];
    for (const [name, definition] of Object.entries(this.#definitions)) closeSchema(definition, name);
    this.#ajv = new (published.$defs ? Ajv2020 : Ajv)({ strictTypes: false });
    formats.default(this.#ajv);
    this.#ajv.addSchema(published, "published").addSchema(closed, "closed");
  }

  /** Throws unless the server may send `message`, which is a response to `method` if it has a result. */
  validateMessage(message: Json, method?: string): void {
    this.validateDefinition("published", "JSONRPCMessage", message);
    if (Array.isArray(message)) return message.forEach((member) => this.validateMessage(member, method));
    const { jsonrpc, id, ...body } = message;
    if ("result" in body) {
      assert.deepEqual(Object.keys(body), ["result"]);
      const isInputRequired = body.result.resultType === "input_required";
      this.validateDefinition(
        "closed",
        isInputRequired ? "InputRequiredResult" : RESULT_DEFINITIONS[method ?? ""],
        body.result,
      );
    } else if ("error" in body) {
      const general = "JSONRPCError" in this.#definitions ? "JSONRPCError" : "JSONRPCErrorResponse";
      this.validateDefinition("closed", ERROR_DEFINITIONS[body.error.code] ?? general, message);
    } else {
      // Before 2025-11-25, these definitions omit the JSON-RPC envelope.
      const hasEnvelope = "jsonrpc" in this.#definitions.ProgressNotification.properties;
      this.validateDefinition(
        "closed",
        id === undefined ? "ServerNotification" : "ServerRequest",
        hasEnvelope ? message : body,
      );
    }
  }

  validateDefinition(form: "published" | "closed", definition: string, value: Json): void {
    const validate = this.#ajv.getSchema(`${form}#/${this.#section}/${definition}`);
    assert(validate, `the schema does not define ${definition}`);
    if (!validate(value)) {
      const causes = validate.errors?.map(
        (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
      );
      assert.fail(`not a ${definition}: ${JSON.stringify(value)}\n${causes?.join("\n")}`);
    }
  }
}
