// Publishes manifests as a pool's state, and prints what berth decides. See docs/clients.md.

import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";

import {
  type Client,
  Code,
  ConnectError,
  createClient,
  type Interceptor,
} from "@connectrpc/connect";
import { compressionGzip, createConnectTransport } from "@connectrpc/connect-node";

import { Verdict } from "../generated/berth/v1/decision_pb.js";
import type { Entry } from "../generated/berth/v1/journal_pb.js";
import { type PublishSnapshotResponse, Scheduler } from "../generated/berth/v1/service_pb.js";

type Berth = Client<typeof Scheduler>;

const USAGE = "usage: main.js --url URL [--pool NAME] [--json] [--timeout-ms N] FILE...";

function bearer(token: string): Interceptor {
  return (next) => (request) => {
    request.header.set("Authorization", `Bearer ${token}`);
    return next(request);
  };
}

function connect(baseUrl: string, json: boolean, timeoutMs: number): Berth {
  const token = process.env.BERTH_TOKEN;
  const transport = createConnectTransport({
    baseUrl,
    httpVersion: "1.1",
    useBinaryFormat: !json,
    sendCompression: compressionGzip,
    defaultTimeoutMs: timeoutMs,
    interceptors: token ? [bearer(token)] : [],
  });
  return createClient(Scheduler, transport);
}

async function publish(berth: Berth, pool: string, files: string[]) {
  const takenAtMs = BigInt(Date.now()); // before the reading begins, never after
  const texts = await Promise.all(files.map((file) => readFile(file, "utf8")));
  return berth.publishSnapshot(
    { pool, takenAtMs, manifests: texts.join("\n---\n") },
    { headers: { "Idempotency-Key": randomUUID() } },
  );
}

/** A snapshot that is overtaken gets no entry, so that of a later one answers it too. */
async function awaitAnswer(
  berth: Berth,
  pool: string,
  receipt: PublishSnapshotResponse,
  timeoutMs: number,
): Promise<Entry> {
  const deadline = Date.now() + timeoutMs;
  let cursor = receipt.cursor;
  for (;;) {
    const options = { timeoutMs: Math.max(deadline - Date.now(), 1) };
    const page = await berth.readDecisions({ pool, cursor, waitMs: 30_000 }, options);
    const answer = page.entries.find((entry) => entry.generation >= receipt.generation);
    if (answer) {
      return answer;
    }
    if (Date.now() >= deadline) {
      throw new ConnectError("no worker has decided in time", Code.DeadlineExceeded);
    }
    cursor = page.cursor;
  }
}

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    url: { type: "string" },
    pool: { type: "string", default: "lab" },
    json: { type: "boolean", default: false },
    "timeout-ms": { type: "string", default: "10000" },
  },
});
const timeoutMs = Number(flags["timeout-ms"]);
if (!flags.url || files.length === 0 || !Number.isInteger(timeoutMs) || timeoutMs <= 0) {
  console.error(USAGE);
  process.exit(2);
}

try {
  const berth = connect(flags.url, flags.json, timeoutMs);
  const receipt = await publish(berth, flags.pool, files);
  const entry = await awaitAnswer(berth, flags.pool, receipt, timeoutMs);
  for (const { verdict, workload, message } of entry.decisions?.decisions ?? []) {
    console.log(`${Verdict[verdict]} ${workload}: ${message}`);
  }
} catch (thrown) {
  const error = ConnectError.from(thrown);
  console.error(`${Code[error.code]}: ${error.rawMessage}`);
  process.exitCode = 1;
}
