// Measures `tenantbox serve`: what a remote call costs, and whether many clients get an error or lose a write.
//   node bench/service.mjs [--clients 200] [--seconds 60]
import { Agent, get } from "node:http";
import { parseArgs } from "node:util";
import { SandboxService } from "../dist/index.js";
import { startServer } from "../tests/service/server.mjs";
import { addressOf } from "./service-clients.mjs";
import { inChild, median, percentile, printTable, time } from "./support.mjs";

const CLIENTS = new URL("service-clients.mjs", import.meta.url).href;
const PROCESSES = 4;
const MOST_RATIO = 3;

const options = { clients: { type: "string", default: "200" }, seconds: { type: "string", default: "60" } };
const { values } = parseArgs({ options });
const [clients, seconds] = [Number(values.clients), Number(values.seconds)];
if (!Number.isInteger(clients) || clients < 1 || !(seconds > 0)) throw new Error("Give positive numbers.");

/** The two take turns, so that both meet the same noise. The first half warms up. */
async function measureLatency(server) {
  const service = new SandboxService(server.access);
  const [sandbox] = await service.connect({ userId: "latency", sessionId: "chat" });
  const agent = new Agent({ keepAlive: true });
  const { hostname, port } = new URL(server.url);
  const healthz = () =>
    new Promise((resolve, reject) => {
      get({ hostname, port, path: "/healthz", agent }, (answer) => answer.resume().on("end", resolve)).on(
        "error",
        reject,
      );
    });
  const echo = async () => {
    if ((await sandbox.bash("echo hi")).stdout !== "hi\n") throw new Error("echo gave something else.");
  };
  const rounds = [];
  for (const end = performance.now() + Math.min(seconds, 10) * 1000; performance.now() < end; ) {
    rounds.push([await time(healthz), await time(echo)]);
  }
  await service.stop();
  const warm = rounds.slice(Math.floor(rounds.length / 2));
  return [0, 1].map((column) => warm.map((round) => round[column]));
}

async function runClients(server) {
  const numbers = Array.from({ length: clients }, (_, number) => number);
  const shares = Array.from({ length: PROCESSES }, (_, index) =>
    numbers.filter((number) => number % PROCESSES === index),
  );
  const timeout = (seconds + 120) * 1000;
  const run = (share) => inChild(CLIENTS, "write", { access: server.access, numbers: share, seconds }, { timeout });
  const reports = await Promise.all(shares.map(run));
  if (reports.includes(undefined)) throw new Error("A process of clients failed.");
  return reports.flat();
}

/** Each client's lines must be in its tenant's log once each. */
async function countFaults(server, reports) {
  const service = new SandboxService(server.access);
  const faults = { lost: 0, repeated: 0 };
  for (const { number, written } of reports) {
    const [{ home }] = await service.connect(addressOf(number));
    const lines = (await home.volume.readFile("log")).split("\n").filter((line) => line.startsWith(`${number}:`));
    const distinct = new Set(lines);
    faults.lost += written.filter((line) => !distinct.has(line)).length;
    faults.repeated += lines.length - distinct.size;
  }
  await service.stop();
  return faults;
}

const server = await startServer();
const [bare, echo] = await measureLatency(server);
const ratio = median(echo) / median(bare);
printTable(
  ["Request", "Median, ms", "99th percentile, ms", `Times /healthz (goal: ${MOST_RATIO})`],
  [
    ["`GET /healthz`", median(bare), percentile(bare, 0.99), 1],
    ['`bash("echo hi")`', median(echo), percentile(echo, 0.99), ratio],
  ],
);

const reports = await runClients(server);
// What was acknowledged must be on disk, and not only in the server's memory.
await server.restart("SIGKILL");
const { lost, repeated } = await countFaults(server, reports);
await server.stop();
const [times, errors] = [reports.flatMap((report) => report.times), reports.flatMap((report) => report.errors)];
printTable(
  ["Clients", "Seconds", "Writes", "Per second", "Median, ms", "99th percentile, ms", "Errors", "Lost", "Repeated"],
  [
    [
      clients,
      seconds,
      times.length,
      times.length / seconds,
      median(times),
      percentile(times, 0.99),
      errors.length,
      lost,
      repeated,
    ],
  ],
);
for (const message of new Set(errors)) console.error(message);
if (errors.length + lost + repeated > 0) process.exitCode = 1;
