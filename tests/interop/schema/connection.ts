// Connects to the `everything` fixture over stdio, without a client library that could normalize its messages.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { LATEST, type Revision } from "../support/revisions.ts";
import { getProgramPath, createStopFunction } from "../support/server.ts";
import type { Json, Validator } from "./validator.ts";

export const CLIENT_INFO = { name: "interop", version: "1.0.0" };

export function buildRequestMeta(capabilities: Json, version: string = LATEST): Json {
  return {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  };
}

/** Each message is validated as it is received. */
export class StdioConnection {
  readonly #child = spawn(getProgramPath("everything"), { stdio: ["pipe", "pipe", "ignore"] });
  readonly #lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
  readonly #methods: string[] = [];
  readonly #revision: Revision;
  readonly #validator: Validator;
  readonly #capabilities: Json;
  readonly stop = createStopFunction(this.#child);

  constructor(revision: Revision, validator: Validator, capabilities: Json) {
    this.#revision = revision;
    this.#validator = validator;
    this.#capabilities = capabilities;
  }

  /** Returns the result of `server/discover` or `initialize`. */
  async initializeSession(): Promise<Json> {
    if (this.#revision === LATEST) return (await this.callMethod("server/discover")).result;
    const params = { protocolVersion: this.#revision, capabilities: this.#capabilities, clientInfo: CLIENT_INFO };
    const { result } = await this.callMethod("initialize", params);
    assert.equal(result.protocolVersion, this.#revision);
    this.sendMessage({ jsonrpc: "2.0", method: "notifications/initialized" });
    return result;
  }

  buildRequest(method: string, params: Json = {}): Json {
    const _meta =
      this.#revision === LATEST ? { ...buildRequestMeta(this.#capabilities), ...params._meta } : params._meta;
    return { jsonrpc: "2.0", id: this.#methods.push(method) - 1, method, params: { ...params, _meta } };
  }

  /** Sends a string verbatim, and any other value as JSON. */
  sendMessage(message: Json): void {
    this.#child.stdin.write(`${typeof message === "string" ? message : JSON.stringify(message)}\n`);
  }

  endInput(): void {
    this.#child.stdin.end();
  }

  async receiveMessage(): Promise<Json> {
    const { value: line, done } = await this.#lines.next();
    assert(!done, "the server closed stdout");
    const message = JSON.parse(line);
    // JSON-RPC requires a null ID if the request's ID is unreadable. Schemas before 2025-11-25 do not allow it.
    const hasValidNullId = message.id === null && message.error && this.#revision < "2025-11-25";
    this.#validator.validateMessage(
      hasValidNullId ? { ...message, id: 0 } : message,
      this.#methods[[message].flat()[0].id],
    );
    return message;
  }

  /** Sends a request, and returns the next message. */
  callMethod(method: string, params?: Json): Promise<Json> {
    this.sendMessage(this.buildRequest(method, params));
    return this.receiveMessage();
  }

  /** Sends a request whose handler elicits once, and returns the elicitation and the final result. */
  async callWithElicitation(method: string, params: Json, answer: Json): Promise<{ elicitation: Json; result: Json }> {
    const first = await this.callMethod(method, params);
    if (this.#revision !== LATEST) {
      this.sendMessage({ jsonrpc: "2.0", id: first.id, result: answer });
      return { elicitation: first.params, result: (await this.receiveMessage()).result };
    }
    const { inputRequests, requestState } = first.result;
    const [key] = Object.keys(inputRequests);
    const { result } = await this.callMethod(method, { ...params, requestState, inputResponses: { [key]: answer } });
    return { elicitation: inputRequests[key].params, result };
  }
}
