// The official TypeScript client, restricted to one protocol version.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";

import { Client, type ElicitResult, type GetPromptResult, type Transport } from "@modelcontextprotocol/client";

import { LATEST, type Revision } from "./revisions.ts";

/** Fills in a form, given the names of its fields. */
export type FormHandler = (fields: string[]) => ElicitResult["content"];

export async function connectClient(
  t: TestContext,
  transport: Transport,
  revision: Revision,
  fillForm?: FormHandler,
): Promise<Client> {
  const client = new Client(
    { name: "interop", version: "1.0.0" },
    {
      capabilities: fillForm ? { elicitation: { form: {} } } : {},
      ...(revision === LATEST ? { versionNegotiation: { mode: "auto" } } : { supportedProtocolVersions: [revision] }),
    },
  );
  if (fillForm) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      assert(params.mode !== "url");
      return { action: "accept", content: fillForm(Object.keys(params.requestedSchema.properties)) };
    });
  }
  t.after(() => client.close());
  await client.connect(transport);
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  return client;
}

export function extractText({ messages }: GetPromptResult): string {
  return messages.flatMap(({ content }) => (content.type === "text" ? [content.text] : [])).join("\n");
}

/** A prompt of the `conformance` example, with the answers to its two forms and its expected text. */
export const TWO_FORM_PROMPT = {
  name: "test_input_required_result_multi_round",
  answer: ([field]: string[]): Record<string, string> => ({ [field]: field === "name" ? "Zoë" : "teal" }),
  text: "Zoë likes teal.",
};
