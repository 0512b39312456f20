// Runs the official suite once for each set of requirements, and then its scenarios for skills. Prints the score, or
// all of its output on failure.

import assert from "node:assert/strict";
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { parse } from "yaml";

import { LATEST_HANDSHAKE_AND_STATELESS, type Revision } from "./support/revisions.ts";
import { SKILL_DIRECTORY, startHttpServer } from "./support/server.ts";

/** The suite's own total includes scenarios that it does not score, such as those of extensions. */
function score(output: string, revision: Revision): string {
  const requirements = `node_modules/@modelcontextprotocol/conformance/requirements/${revision}.yaml`;
  const required: string[] = parse(readFileSync(requirements, "utf8")).server;
  const results = Array.from(output.matchAll(/^[✓✗] (\S+): .*$/gm));
  const scored = results.filter(([, name]) => required.includes(name)).map(([line]) => line);
  assert.equal(scored.length, required.length, `not every required scenario ran:\n${output}`);
  const excepted = scored.filter((line) => line.startsWith("✗"));
  const passed = `${scored.length - excepted.length} of ${scored.length} scored scenarios pass every check`;
  return [`${passed}. The baseline gives the reasons for the rest:`, ...excepted].join("\n  ");
}

async function runSuite(options: string[], env: Record<string, string> = {}): Promise<SpawnSyncReturns<string>> {
  const server = await startHttpServer("examples/conformance", env);
  const result = spawnSync("node_modules/.bin/conformance", ["server", "--url", server.url, ...options], {
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 300_000,
  });
  await server.stop();
  if (result.error) throw result.error;
  return result;
}

for (const revision of LATEST_HANDSHAKE_AND_STATELESS) {
  const { status, stdout } = await runSuite([
    "--requirements",
    revision,
    "--expected-failures",
    `baselines/${revision}.yml`,
  ]);
  console.log(`${revision}: ${status === 0 ? score(stdout, revision) : stdout}`);
  if (status !== 0) process.exitCode = 1;
}

for (const scenario of ["enumeration", "manifest", "directory"].map((name) => `sep-2640-skills-${name}`)) {
  const { status, stdout } = await runSuite(["--scenario", scenario], { SKILL_DIRECTORY });
  // The suite also exits with 0 if it skips its checks because the server has no skills.
  const summary = /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/.exec(stdout)?.[0];
  const hasPassed = status === 0 && summary && !stdout.includes("SKIPPED");
  console.log(`${scenario}: ${hasPassed ? summary : stdout}`);
  if (!hasPassed) process.exitCode = 1;
}
