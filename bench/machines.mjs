// What a call costs on Docker: beside a bare `docker exec`, and as more files of a large workspace change.
// node bench/machines.mjs [--image NAME] [--files 10000] [--rounds 30], with the engine at DOCKER_HOST.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { parseArgs, promisify } from "node:util";
import { createTenantHome } from "../dist/index.js";
import { median, printTable, scratchFolder, time } from "./support.mjs";

const { values } = parseArgs({
  options: {
    image: { type: "string", default: process.env.SANDBOX_TEST_IMAGE ?? "python:3.12-bookworm" },
    files: { type: "string", default: "10000" },
    rounds: { type: "string", default: "30" },
  },
});
assert.ok(process.env.DOCKER_HOST, "Set DOCKER_HOST to the engine to measure.");
const [fileCount, rounds] = [Number(values.files), Number(values.rounds)];
const docker = (...args) => promisify(execFile)("docker", args);
const pathOf = (number) => `folder${number % 100}/file${number}.txt`;

async function open(workspaceFiles) {
  const sandbox = { provider: { name: "docker", image: values.image } };
  const home = await createTenantHome({ tenantId: "bench", dataDir: scratchFolder(), workspaceFiles, sandbox });
  return { home, session: await home.openSession("main") };
}

async function call(session, script, changeCount) {
  const { exitCode, stderr, changes } = await session.bash(script);
  assert.deepEqual([exitCode, stderr, changes.length], [0, "", changeCount]);
}

/** The medians. The cases take turns, so that a change in the machine's load falls on all alike. */
async function inTurns(cases) {
  const times = cases.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of cases.entries()) times[index].push(await time(() => work(round)));
  }
  return times.map(median);
}

async function warmCall() {
  const { home, session } = await open({});
  const container = (
    await docker("run", "--detach", "--rm", "--network=none", values.image, "sleep", "3600")
  ).stdout.trim();
  try {
    const first = await time(() => call(session, "true", 0));
    const [bare, idle, writing] = await inTurns([
      () => docker("exec", container, "sh", "-c", "true"),
      () => call(session, "true", 0),
      (round) => call(session, `echo ${round} > file`, 1),
    ]);
    printTable(
      ["Call", "ms", "Times `docker exec`"],
      [
        ["`docker exec … sh -c true`", bare, 1],
        ["Warm, `true`", idle, idle / bare],
        ["Warm, writes a file", writing, writing / bare],
        ["First, with the container's start", first, first / bare],
      ],
    );
  } finally {
    await Promise.all([home.close(), docker("rm", "--force", container)]);
  }
}

async function largeWorkspace() {
  const files = Array.from({ length: fileCount }, (_, number) => [pathOf(number), `${number}\n`.padEnd(1024, ".")]);
  const { home, session } = await open(Object.fromEntries(files));
  try {
    const rows = [["All, to a new container", await time(() => call(session, "true", 0)), Number.NaN]];
    for (const count of [0, 1, 100, 1000].filter((count) => count <= fileCount)) {
      const paths = files.slice(0, count).map(([path]) => path);
      const [pushes, pulls] = [[], []];
      for (let round = 0; round < rounds; round++) {
        for (const path of paths) await home.volume.writeFile(path, `${count} ${round}\n`.padEnd(1024, "."));
        pushes.push(await time(() => call(session, "true", 0)));
        pulls.push(await time(() => call(session, `for f in ${paths.join(" ")}; do echo >> $f; done`, count)));
      }
      rows.push([`${count}`, median(pushes), median(pulls)]);
    }
    printTable([`Changed, of ${fileCount} files of 1 KiB`, "By the host, ms", "By the script, ms"], rows);
  } finally {
    await home.close();
  }
}

await warmCall();
await largeWorkspace();
