// Runs `nginx.conf` on free ports.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

import { type RunningServer, createStopFunction } from "./server.ts";

export interface Proxy extends RunningServer {
  /** Waits until at least `count` lines of the access log contain `text`, and returns the replica that served each. */
  waitForUpstreams(text: string, count: number): Promise<string[]>;
}

async function findFreePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function waitUntil(isDone: () => boolean, description: string): Promise<void> {
  for (const deadline = Date.now() + 20_000; !isDone(); await setTimeout(10)) {
    assert(Date.now() < deadline, `timed out waiting for ${description}`);
  }
}

export async function startLoadBalancer(replicas: RunningServer[], upstreamSetting: string = ""): Promise<Proxy> {
  const hosts = [`127.0.0.1:${await findFreePort()}`, ...replicas.map(({ url }) => new URL(url).host)];
  const configuration = readFileSync(join(import.meta.dirname, "../nginx.conf"), "utf8")
    .replace(/127\.0\.0\.1:808(\d)/g, (_, index: string) => hosts[Number(index)])
    .replace("upstream prompts {", (opening) => opening + upstreamSetting);
  const directory = mkdtempSync(join(tmpdir(), "mcp-prompts-nginx-"));
  // The workers of a root nginx run as another user.
  chmodSync(directory, 0o755);
  writeFileSync(join(directory, "nginx.conf"), configuration);

  const options = ["-p", directory, "-c", "nginx.conf", "-e", "stderr", "-g", "daemon off; error_log stderr crit;"];
  const stop = createStopFunction(spawn("nginx", options, { stdio: ["ignore", "inherit", "inherit"] }));
  // nginx writes its PID file after it binds the port.
  await waitUntil(() => existsSync(join(directory, "nginx.pid")), "nginx to start");
  return {
    url: `http://${hosts[0]}/mcp`,
    stop: () => stop().finally(() => rmSync(directory, { recursive: true })),
    async waitForUpstreams(text, count) {
      const readLines = (): string[] =>
        readFileSync(join(directory, "access.log"), "utf8")
          .split("\n")
          .filter((line) => line.includes(text));
      await waitUntil(() => readLines().length >= count, `${count} log lines with "${text}"`);
      // A request that was tried on both replicas names the one that served it last.
      return readLines().map((line) => line.match(/127\.0\.0\.1:\d+/g)?.at(-1) ?? "");
    },
  };
}
