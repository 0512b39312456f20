import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { type TestContext, describe, test } from "node:test";

import { type Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import { TWO_FORM_PROMPT, connectClient, extractText } from "./support/client.ts";
import { type Proxy, startLoadBalancer } from "./support/nginx.ts";
import { LATEST, LATEST_HANDSHAKE_AND_STATELESS, type Revision } from "./support/revisions.ts";
import { type RunningServer, startHttpServer } from "./support/server.ts";

interface Deployment {
  replicas: RunningServer[];
  proxy: Proxy;
  connectToProxy(revision: Revision): Promise<Client>;
}

async function deployReplicas(
  t: TestContext,
  options: { sharesSecret?: boolean; upstream?: string } = {},
): Promise<Deployment> {
  const env: Record<string, string> = options.sharesSecret ? { ASK_SECRET: randomUUID() } : {};
  const replicas = [
    await startHttpServer("examples/conformance", env),
    await startHttpServer("examples/conformance", env),
  ];
  const proxy = await startLoadBalancer(replicas, options.upstream);
  t.after(() => Promise.all([proxy, ...replicas].map(({ stop }) => stop())));
  const connectToProxy = (revision: Revision): Promise<Client> =>
    connectClient(t, new StreamableHTTPClientTransport(new URL(proxy.url)), revision, TWO_FORM_PROMPT.answer);
  return { replicas, proxy, connectToProxy };
}

async function assertEcho(client: Client, value: string): Promise<void> {
  const result = await client.getPrompt({ name: "test_prompt_with_arguments", arguments: { arg1: value, arg2: "" } });
  assert(extractText(result).includes(`arg1='${value}'`));
}

describe("two replicas behind nginx", () => {
  for (const revision of LATEST_HANDSHAKE_AND_STATELESS) {
    test(`both serve one client of ${revision}`, async (t) => {
      const { proxy, connectToProxy } = await deployReplicas(t);
      const client = await connectToProxy(revision);
      const ref = { type: "ref/prompt", name: "test_prompt_with_arguments" } as const;
      // Three requests a round, so that each kind reaches each replica.
      for (let round = 0; round < 4; round++) {
        assert((await client.listPrompts()).prompts.some(({ name }) => name === ref.name));
        await assertEcho(client, `round ${round}`);
        const { completion } = await client.complete({ ref, argument: { name: "arg1", value: "pari" } });
        assert.equal(completion.values[0], "paris");
      }
      assert.equal(new Set((await proxy.waitForUpstreams(" 200 ", 13)).slice(1)).size, 2);
    });
  }

  test("an elicitation started on one replica completes on the other", async (t) => {
    const { proxy, connectToProxy } = await deployReplicas(t, { sharesSecret: true });
    const client = await connectToProxy(LATEST);
    assert.equal(extractText(await client.getPrompt({ name: TWO_FORM_PROMPT.name })), TWO_FORM_PROMPT.text);
    const [first, second, third] = await proxy.waitForUpstreams(TWO_FORM_PROMPT.name, 3);
    assert(first !== second && second !== third);
  });

  test("without a shared secret, the error names the setting", async (t) => {
    const client = await (await deployReplicas(t)).connectToProxy(LATEST);
    await assert.rejects(client.getPrompt({ name: TWO_FORM_PROMPT.name }), { code: -32602, message: /ask_secret/ });
  });

  test("with the hash that nginx.conf suggests, elicitation works in stateless and handshake versions", async (t) => {
    const upstream = "hash $http_mcp_session_id consistent;";
    const { proxy, connectToProxy } = await deployReplicas(t, { sharesSecret: true, upstream });
    for (const revision of LATEST_HANDSHAKE_AND_STATELESS) {
      const client = await connectToProxy(revision);
      assert.equal(extractText(await client.getPrompt({ name: TWO_FORM_PROMPT.name })), TWO_FORM_PROMPT.text);
    }
    assert.equal(
      new Set(await proxy.waitForUpstreams(TWO_FORM_PROMPT.name, 3)).size,
      2,
      "requests without a session must use round robin",
    );
  });

  test("stopping one under load loses no request", async (t) => {
    const WORKERS_PER_VERSION = 8;
    const REQUESTS_PER_WORKER = 100;
    const requestCount = WORKERS_PER_VERSION * REQUESTS_PER_WORKER * LATEST_HANDSHAKE_AND_STATELESS.length;
    const { replicas, proxy, connectToProxy } = await deployReplicas(t);
    const clients = await Promise.all(LATEST_HANDSHAKE_AND_STATELESS.map(connectToProxy));
    let responseCount = 0;
    let exitCode: Promise<number | null> | undefined;

    const runWorker = async (client: Client, worker: number): Promise<void> => {
      for (let request = 0; request < REQUESTS_PER_WORKER; request++) {
        if ((request + worker) % 5 === 0) {
          // This prompt takes 150 ms, so that requests are in flight when SIGTERM arrives.
          assert.equal(extractText(await client.getPrompt({ name: "test_tool_with_progress" })), "Done.");
        } else {
          await assertEcho(client, `${worker}.${request}`);
        }
        if (++responseCount === requestCount / 2) exitCode = replicas[0].stop();
      }
    };
    await Promise.all(
      clients.flatMap((client) => Array.from({ length: WORKERS_PER_VERSION }, (_, index) => runWorker(client, index))),
    );

    assert.equal(await exitCode, 0);
    const upstreams = await proxy.waitForUpstreams(" 200 ", requestCount);
    const stoppedReplicaCount = upstreams.filter((host) => host === new URL(replicas[0].url).host).length;
    t.diagnostic(`${responseCount} requests answered, ${stoppedReplicaCount} by the replica that stopped`);
    assert(
      stoppedReplicaCount > requestCount / 8 && stoppedReplicaCount < requestCount / 2,
      "the replica did not stop during the load",
    );
  });
});
