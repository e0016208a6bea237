// `tenantbox doctor`, against the clouds' stand-ins.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { CLOUDS, skip, startCloud } from "../clouds/index.mjs";
import { newCli } from "./support.mjs";

const CHECKS = ["start", "reuse", "run", "timeout", "write", "list", "read", "execute"];

/** The program, with the stand-in's variables in `.env`, and the words that lead the doctor to it. */
async function doctorOf(t, name, variables) {
  const [cli, cloud] = [newCli(), await startCloud(name)];
  t.after(() => cloud.close());
  const lines = Object.entries({ ...cloud.env, ...variables }).map(([variable, value]) => `${variable}="${value}"\n`);
  writeFileSync(join(cli.cwd, ".env"), `# keys\n${lines.join("")}`);
  return { cli, cloud, words: ["doctor", "--provider", name, "--env-file", ".env", "--set", `serverUrl=${cloud.url}`] };
}

function withStatus({ steps }, wanted) {
  return steps.filter(({ status }) => status === wanted).map(({ name }) => name);
}

describe("on a cloud", { skip }, () => {
  for (const name of CLOUDS) {
    test(`${name} passes each step with one sandbox, and nothing is left`, async (t) => {
      const { cli, cloud, words } = await doctorOf(t, name);
      const { stdout, stderr, exitCode } = await cli(...words);
      assert.equal(exitCode, 0, stdout + stderr);
      assert.deepEqual(stdout.match(/(?<=^ok +)[a-z]+( up)?/gm), ["configure", ...CHECKS, "clean up"]);
      assert.equal(/sandbox\.network to "open"/.test(stdout), ["northflank", "together", "agentbay"].includes(name));
      assert.equal(cloud.requests.filter(({ operation }) => operation === "create").length, 1);
      if (name !== "together") assert.deepEqual(cloud.leftovers(), []);
      assert.deepEqual(readdirSync(cli.cwd), [".env"]);
    });
  }

  test("a refused key fails the start, and is not shown", async (t) => {
    const { cli, words } = await doctorOf(t, "e2b", { E2B_API_KEY: "made-up-wrong-key" });
    const { stdout, stderr, exitCode } = await cli(...words);
    assert.match(stdout, /^failed +start .*UNAUTHORIZED: .*E2B_API_KEY.*\nskipped reuse\n/m);
    assert.match(stdout, /^ok +clean up/m);
    assert.deepEqual([exitCode, (stdout + stderr).includes("made-up-wrong-key")], [1, false]);
  });

  test("a variable that is set wins over the file", async (t) => {
    const { cli, cloud, words } = await doctorOf(t, "e2b", { E2B_API_KEY: "made-up-wrong-key" });
    cli.env.E2B_API_KEY = cloud.apiKey;
    assert.equal((await cli.json(...words)).ok, true);
  });

  test("a missing variable is named", async (t) => {
    const { cli, words } = await doctorOf(t, "northflank", { NORTHFLANK_PROJECT_ID: "" });
    const report = await cli.json(...words);
    assert.deepEqual([report.ok, report.steps[0].code], [false, "PROVIDER_NOT_CONFIGURED"]);
    assert.match(report.steps[0].message, /NORTHFLANK_PROJECT_ID/);
    assert.deepEqual(withStatus(report, "skipped"), CHECKS);
  });

  test("it cleans up after a step that fails", async (t) => {
    const { cli, cloud, words } = await doctorOf(t, "vercel");
    const program = cli.start(...words);
    await program.prints(/^ok +start/m);
    cloud.fail({ on: "exec", status: 401, times: Infinity });
    const { stdout, exitCode } = await program.ended;
    assert.match(stdout, /^failed .*^ok +clean up/ms);
    assert.deepEqual([exitCode, cloud.leftovers()], [1, []]);
  });

  test("it cleans up after Ctrl-C", async (t) => {
    const { cli, cloud, words } = await doctorOf(t, "daytona");
    const program = cli.start(...words);
    await program.prints(/^ok +start/m);
    program.child.kill("SIGINT");
    assert.deepEqual([(await program.ended).exitCode, cloud.leftovers()], [130, []]);
  });

  test("a sandbox that cannot be removed is a failure, and is named", async (t) => {
    const { cli, cloud, words } = await doctorOf(t, "e2b");
    cloud.fail({ on: "delete", status: 401, times: Infinity });
    const report = await cli.json(...words);
    assert.deepEqual(withStatus(report, "failed"), ["clean up"]);
    assert.ok(report.steps.at(-1).message.includes(cloud.leftovers()[0]));
    assert.ok(cloud.sandboxes()[0].expiresAt <= Date.now() + 20 * 60_000);
  });
});

describe("--model", () => {
  function doctorWith(calls) {
    const cli = newCli();
    const source = `import { MockLanguageModelV3 } from "${import.meta.resolve("ai/test")}";
      import { scriptedModel } from "${import.meta.resolve("../agent/model.mjs")}";
      export default scriptedModel(MockLanguageModelV3, ${JSON.stringify(calls)});`;
    writeFileSync(join(cli.cwd, "model.mjs"), source);
    return cli.json("doctor", "--provider", "virtual", "--model", "model.mjs");
  }

  test("runs an agent turn", async () => {
    const report = await doctorWith([["bash", { command: "cp question.txt answer.txt" }]]);
    assert.deepEqual(withStatus(report, "ok"), ["configure", ...CHECKS, "agent", "clean up"]);
  });

  test("fails for a model that only says that it is done", async () => {
    assert.deepEqual(withStatus(await doctorWith([]), "failed"), ["agent"]);
  });
});

for (const [line, message] of [
  ["--set apiKey=made-up-key", /--env-file/],
  ["--set made-up-key", /--set must be NAME=VALUE/],
  ["--model none.mjs", /--model none\.mjs gives no model/],
  ["--tenant acme", /Remove --tenant/],
]) {
  test(`"doctor ${line}" is refused with exit 2`, async () => {
    const { stderr, exitCode } = await newCli()("doctor", "--provider", "virtual", ...line.split(" "));
    assert.match(stderr, message);
    assert.deepEqual([exitCode, stderr.includes("made-up-key")], [2, false]);
  });
}
