// Ids and caps are the same code on every provider, so most of this runs on the virtual one.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { generateText } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { connectorTools, deleteTenant } from "tenantbox";
import { scriptedModel } from "../agent/model.mjs";
import { open, runNode, sandboxError, scratchFolder, until } from "../support.mjs";
import * as engine from "./docker-engine.mjs";
import { DOCKER } from "./support.mjs";

const VIRTUAL = { provider: "virtual" };
const NO_ENGINE = { provider: "docker", server_url: `unix://${join(scratchFolder(), "none.sock")}` };
const NOT_FOUND = /Sandbox not found.*os_provision_sandbox/;

/** `call` takes a tool's name without its "os_", and `provision` gives the id. */
async function connect(t, config, options) {
  const tools = await connectorTools(config, { tenantId: "acme", dataDir: scratchFolder(), ...options });
  t.after(() => tools.close());
  const call = (name, input = {}) => tools[`os_${name}`].execute(input);
  const provision = async (input) => {
    const { sandbox_id, error } = await call("provision_sandbox", input);
    assert.equal(error, undefined);
    return sandbox_id;
  };
  const execute = (sandbox_id, command, timeout) => call("execute_command", { sandbox_id, command, timeout });
  return { tools, call, provision, execute };
}

test("a sandbox is provisioned, used and terminated", async (t) => {
  const { call, provision, execute } = await connect(t, { name: "box", source_type: "os", config: VIRTUAL });
  const sandbox_id = await provision({ env: { WHO: "Ada" } });
  assert.deepEqual(await call("write_file", { sandbox_id, path: "in/a", content: "Hi, " }), { success: true });
  const result = await execute(sandbox_id, "echo $WHO | tee -a in/a; echo warned >&2; exit 3");
  assert.deepEqual(result, { stdout: "Ada\n", stderr: "warned\n", exit_code: 3 });
  assert.deepEqual(await call("read_file", { sandbox_id, path: "in/a" }), { content: "Hi, Ada\n" });
  assert.deepEqual(await call("terminate_sandbox", { sandbox_id }), { success: true });
  assert.match((await execute(sandbox_id, "true")).error, NOT_FOUND);
  assert.match((await call("terminate_sandbox", { sandbox_id })).error, NOT_FOUND);
});

test("the toolset goes into the AI SDK as it is", async (t) => {
  const { tools } = await connect(t, VIRTUAL);
  const model = scriptedModel(MockLanguageModelV3, [["os_provision_sandbox", { env: { A: "b" } }]]);
  const { toolResults } = await generateText({ model, tools, prompt: "Start one." });
  assert.match(toolResults[0].output.sandbox_id, /^sbx-[0-9a-f]{24}$/);
  assert.deepEqual(
    model.doGenerateCalls[0].tools.map(({ name }) => name),
    ["os_provision_sandbox", "os_execute_command", "os_read_file", "os_write_file", "os_terminate_sandbox"],
  );
});

test("an id works for its own tenant alone", async (t) => {
  const dataDir = scratchFolder();
  const [own, other] = await Promise.all(
    ["acme", "Acme"].map((tenantId) => connect(t, VIRTUAL, { tenantId, dataDir })),
  );
  const sandbox_id = await own.provision();
  await own.execute(sandbox_id, "echo mine > a");
  const attempts = [
    other.execute(sandbox_id, "cat a"),
    other.call("read_file", { sandbox_id, path: "a" }),
    other.call("write_file", { sandbox_id, path: "a", content: "theirs" }),
    other.call("terminate_sandbox", { sandbox_id }),
    own.execute("__proto__", "true"),
  ];
  for (const { error } of await Promise.all(attempts)) assert.match(error, NOT_FOUND);
  assert.equal((await own.execute(sandbox_id, "cat a")).stdout, "mine\n");
});

test("an id outlasts its connector, until its lifetime is over", async (t) => {
  const dataDir = scratchFolder();
  const first = await connect(t, VIRTUAL, { dataDir });
  const id = await first.provision({ env: { KEPT: "yes" } });
  await first.tools.close();
  assert.match((await first.execute(id, "true")).error, /closed/);
  const second = await connect(t, VIRTUAL, { dataDir });
  assert.equal((await second.execute(id, "echo $KEPT")).stdout, "yes\n");
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 2 * 3600 * 1000 });
  assert.match((await second.execute(id, "true")).error, NOT_FOUND);
});

test("a deleted tenant's ids go with it, and no other tenant's", async (t) => {
  const dataDir = scratchFolder();
  const ids = {};
  for (const tenantId of ["deleted", "kept"]) {
    const { tools, provision } = await connect(t, VIRTUAL, { tenantId, dataDir });
    ids[tenantId] = await provision();
    await tools.close();
  }
  await deleteTenant({ tenantId: "deleted", dataDir });
  assert.equal(readdirSync(join(dataDir, "connectors")).length, 1);
  const use = async (tenantId) => (await connect(t, VIRTUAL, { tenantId, dataDir })).execute(ids[tenantId], "true");
  assert.match((await use("deleted")).error, NOT_FOUND);
  assert.equal((await use("kept")).exit_code, 0);
});

test("the number of sandboxes is capped across a tenant's connectors, even when all ask at once", async (t) => {
  const options = { dataDir: scratchFolder(), maxSandboxes: 2 };
  const [one, two] = [await connect(t, VIRTUAL, options), await connect(t, VIRTUAL, options)];
  const answers = await Promise.all([one, two, one, two].map(({ call }) => call("provision_sandbox")));
  const ids = answers.flatMap(({ sandbox_id }) => sandbox_id ?? []);
  assert.equal(ids.length, 2);
  assert.match(answers.at(-1).error, new RegExp(`The limit is 2 .*${ids[0]}`));
  await two.call("terminate_sandbox", { sandbox_id: ids[0] });
  assert.match((await one.execute(ids[0], "true")).error, NOT_FOUND);
  await two.provision();
});

test("images and sizes are capped before the provider is asked, and a failed start takes no place", async (t) => {
  const images = ["python:*", "ruby*", "registry.invalid/team/*", "node:22"];
  const { tools, call } = await connect(t, NO_ENGINE, { images, maxCpu: 1, maxMemory: "1g", maxSandboxes: 1 });
  const allowed = /Cannot reach the Docker engine/;
  const cases = [
    [{ image: "python:3.12", cpu: 1, memory: 1024 }, allowed],
    [{ image: "registry.invalid/team/a/b:1", memory: "1Gi" }, allowed],
    [{ image: "node:22" }, allowed],
    [{ image: "node:22-slim" }, /not allowed.*node:22/],
    [{ image: "python:5000/another/registry" }, /not allowed/],
    [{ image: "ruby-slim:3" }, allowed],
    [{ image: "ruby.invalid/another/registry" }, /not allowed/],
    [{ cpu: 1.5 }, /cpu may be at most 1\./],
    [{ memory: 1025 }, /memory may be at most 1024 MiB/],
    [{ memory: "lots" }, /memory must be a size/],
    [{ memory: true }, /memory must be of type string or number/],
    [{ env: { A: 1 } }, /values of env must be of type string/],
    [{ env: { "A=B": "c" } }, /not a valid name/],
    [{ env: { A: "x".repeat(70_000) } }, /env may have at most/],
    [{ user: "root" }, /Unknown input user/],
  ];
  for (const [input, expected] of cases) assert.match((await call("provision_sandbox", input)).error, expected);
  const { properties } = tools.os_provision_sandbox.inputSchema["~standard"].jsonSchema.input();
  assert.match(properties.image.description, /python:\*/);
});

test("with no list of images, a model may name none", async (t) => {
  const { call } = await connect(t, NO_ENGINE);
  assert.match((await call("provision_sandbox", { image: "python" })).error, /only the default image/);
});

test("timeout_secs is a command's default, and a model's own timeout has the host's ceiling", async (t) => {
  const sandbox = { limits: { maxTimeoutMs: 3000 } };
  const { provision, execute } = await connect(t, { ...VIRTUAL, timeout_secs: 0.2 }, { sandbox });
  const id = await provision();
  assert.equal((await execute(id, "sleep 1")).exit_code, 124);
  const { stdout, exit_code } = await execute(id, "sleep 0.3; echo past the default; sleep 600", 1000);
  assert.deepEqual([stdout, exit_code], ["past the default\n", 124]);
});

test("the host's variables, guard, redaction and audit apply", async (t) => {
  const dataDir = scratchFolder();
  const sandbox = { secrets: ["made-up-secret"], env: { A: "made-up-secret" }, provider: { env: { B: "host" } } };
  const { provision, execute } = await connect(t, VIRTUAL, { dataDir, sandbox });
  const sessionId = await provision({ env: { A: "model", B: "model", C: "model" } });
  assert.equal((await execute(sessionId, "echo $A $B $C")).stdout, "***REDACTED*** host model\n");
  assert.equal((await execute(sessionId, "rm -rf /")).exit_code, 126);
  const { home } = await open(t, { tenantId: "acme", dataDir });
  const subjects = (await home.audit.list({ sessionId })).map(({ subject }) => subject);
  assert.deepEqual(subjects.slice(0, 3), [": os_provision_sandbox", "echo $A $B $C", "rm -rf /"]);
});

test("a bad config or option is refused, by name", async (t) => {
  const refusals = [
    ["docker", {}, /config must be an object/],
    [{}, {}, /provider must be the name/],
    [{ provider: "dokcer" }, {}, /names no provider/],
    [{ ...VIRTUAL, serverUrl: "a" }, {}, /Unknown option serverUrl/],
    [{ ...VIRTUAL, timeout_secs: "30" }, {}, /timeout_secs must be a number/],
    [{ source_type: "sql", config: VIRTUAL }, {}, /source_type must be "os"/],
    [VIRTUAL, { tenantId: undefined }, /tenantId/],
    [VIRTUAL, { maxSandboxes: 1.5 }, /maxSandboxes/],
    [VIRTUAL, { images: ["*:3"] }, /images must be/],
    [VIRTUAL, { sandbox: { provider: "local" } }, /The config names the provider/],
  ];
  for (const [config, options, message] of refusals) {
    await assert.rejects(connect(t, config, options), sandboxError("INVALID_ARGUMENT", message));
  }
  await assert.rejects(connect(t, { ...NO_ENGINE, worker_id: "a" }), sandboxError("UNSUPPORTED", /workerId/));
});

describe("on Docker", { skip: DOCKER.skip }, () => {
  const config = { provider: "docker_host", server_url: process.env.DOCKER_HOST, api_key: null, worker_id: "" };
  const optionsOf = async () => ({
    tenantId: "acme",
    dataDir: scratchFolder(),
    sandbox: { provider: { user: "root", image: await engine.ownImage("default") } },
    images: [`localhost/${engine.RUN}:*`],
  });
  after(engine.removeAll);

  test("each sandbox is a container of the image and size that it asked for", async (t) => {
    const options = await optionsOf();
    const { tools, call, provision, execute } = await connect(t, config, options);
    const image = await engine.ownImage("other");
    const [sandbox_id, plain] = await Promise.all([provision({ image, cpu: 0.5, memory: 128 }), provision()]);
    const made = await Promise.all((await engine.sandboxes()).map(engine.inspect));
    assert.deepEqual(
      made.map(({ Config, HostConfig }) => [Config.Image, HostConfig.NanoCpus, HostConfig.Memory]).sort(),
      [
        [options.sandbox.provider.image, 1e9, 512 << 20],
        [image, 5e8, 128 << 20],
      ],
    );

    await call("write_file", { sandbox_id, path: "/app/script.sh", content: "echo ran > shared" });
    assert.equal((await execute(sandbox_id, "sh /app/script.sh")).exit_code, 0);
    assert.equal((await execute(plain, "cat shared; test -e /app || echo apart")).stdout, "ran\napart\n");
    await call("terminate_sandbox", { sandbox_id });
    assert.equal((await engine.sandboxes()).length, 1);
    await tools.close();
    assert.deepEqual(await engine.sandboxes(), []);
  });

  test("after the host is killed, ids still count, lead to their containers, and end them", async (t) => {
    const options = { ...(await optionsOf()), maxSandboxes: 2 };
    const host = await runNode(
      `import { writeSync } from "node:fs";
      import { connectorTools } from "tenantbox";
      const tools = await connectorTools(${JSON.stringify(config)}, ${JSON.stringify(options)});
      const [used, unused] = await Promise.all([128, 256].map((memory) => tools.os_provision_sandbox.execute({ memory })));
      await tools.os_execute_command.execute({ ...used, command: "touch /tmp/mark" });
      writeSync(1, used.sandbox_id + " " + unused.sandbox_id);
      process.kill(process.pid, "SIGKILL");`,
      { timeout: 240_000 },
    );
    assert.equal(host.signal, "SIGKILL", host.stderr);
    const [used, unused] = host.stdout.split(" ");
    const { call, execute } = await connect(t, config, options);
    assert.match((await call("provision_sandbox")).error, /The limit is 2/);
    assert.equal((await execute(used, "ls /tmp/mark")).stdout, "/tmp/mark\n");
    for (const sandbox_id of [used, unused]) await call("terminate_sandbox", { sandbox_id });
    await until(async () => (await engine.sandboxes()).length === 0);
  });
});
