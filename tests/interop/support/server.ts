// Starts the programs under test.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

export type Program = "examples/team" | "examples/conformance" | "everything";

/** The `conformance` example serves skills if the environment variable of this name is set. */
export const SKILL_DIRECTORY = join(import.meta.dirname, "../skills");

export interface RunningServer {
  url: string;
  /** Sends SIGTERM, and returns the exit code. */
  stop(): Promise<number | null>;
}

export function getProgramPath(program: Program): string {
  assert(process.env.PROGRAMS, "PROGRAMS is not set: run tests/interop/run");
  return join(process.env.PROGRAMS, program);
}

/** Returns a function that terminates `child`. The exit of this process also terminates it. */
export function createStopFunction(child: ChildProcess): RunningServer["stop"] {
  const exited = once(child, "exit");
  const terminate = (): void => void child.kill("SIGTERM");
  process.once("exit", terminate);
  return async () => {
    process.off("exit", terminate);
    terminate();
    return (await exited)[0];
  };
}

/** Serves HTTP on a free loopback port. */
export async function startHttpServer(program: Program, env: Record<string, string> = {}): Promise<RunningServer> {
  const child = spawn(getProgramPath(program), ["--http", "127.0.0.1:0"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "inherit", "pipe"],
  });
  const stop = createStopFunction(child);
  const { value: firstLine } = await createInterface(child.stderr)[Symbol.asyncIterator]().next();
  const url = /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(firstLine ?? "")?.[0];
  assert(url, `${program} did not print its URL: ${firstLine}`);
  return { url, stop };
}
