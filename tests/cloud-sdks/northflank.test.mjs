import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent } from "node:http";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { isRunning, skip, standIn, until, WRONG_KEY } from "./support.mjs";

const { ApiClient, ApiClientInMemoryContextProvider } = await import("@northflank/js-client");

const SERVICE = {
  name: "My box",
  billing: { deploymentPlan: "nf-compute-200" },
  deployment: {
    instances: 1,
    external: { imagePath: "debian:12" },
    docker: { configType: "customCommand", customCommand: "sleep infinity" },
  },
  runtimeEnvironment: { A: "a" },
};

async function clientOf(cloud, token = cloud.apiKey) {
  const contexts = new ApiClientInMemoryContextProvider();
  await contexts.addContext({ name: "stand-in", token, host: cloud.url });
  return new ApiClient(contexts, { agent: new Agent() });
}

async function open(t) {
  const cloud = await standIn(t, "northflank");
  const [client, projectId] = [await clientOf(cloud), cloud.env.NORTHFLANK_PROJECT_ID];
  const { data } = await client.create.service.deployment({ parameters: { projectId }, data: SERVICE });
  const parameters = { projectId, serviceId: data.id };
  const status = async () => (await client.get.service({ parameters })).data.status.deployment.status;
  assert.deepEqual([await status(), await status()], ["IN_PROGRESS", "COMPLETED"]);
  return { cloud, client, parameters };
}

describe("Northflank's SDK on the stand-in", { skip }, () => {
  test("creates, lists and deletes a service, which never expires", async (t) => {
    const { cloud, client, parameters } = await open(t);
    assert.equal(cloud.sandboxes()[0].expiresAt, null);
    const { services } = (await client.list.services({ parameters })).data;
    assert.deepEqual(
      services.map(({ id }) => id),
      ["my-box"],
    );
    assert.equal((await client.create.service.deployment({ parameters, data: SERVICE })).error.status, 409);
    assert.equal((await client.delete.service({ parameters })).error, undefined);
    assert.deepEqual([cloud.leftovers(), (await client.get.service({ parameters })).error.status], [[], 404]);
  });

  test("lists by the page, and takes a team in the path", async (t) => {
    const { cloud, client, ...opened } = await open(t);
    const parameters = { ...opened.parameters, teamId: cloud.teamId };
    await client.create.service.deployment({ parameters, data: { ...SERVICE, name: "second" } });
    const page = async (page) => {
      const { data, pagination } = await client.list.services({ parameters, options: { per_page: 1, page } });
      return [...data.services.map(({ id }) => id), pagination.hasNextPage];
    };
    assert.deepEqual(
      [await page(1), await page(2)],
      [
        ["my-box", true],
        ["second", false],
      ],
    );
    assert.equal((await client.exec.execServiceCommand(parameters, { command: "echo in" })).stdOut, "in\n");
    assert.match(cloud.requests.at(-1).path, /^\/v1\/command-exec\/teams\//);
    assert.equal((await client.get.service({ parameters: { ...parameters, teamId: "other" } })).error.status, 404);
  });

  test("runs commands, whose input and output are text", async (t) => {
    const { client, parameters } = await open(t);
    const command = ["sh", "-c", String.raw`echo $A; printf '\377' >&2; exit 7`];
    assert.deepEqual(await client.exec.execServiceCommand(parameters, { command }), {
      commandResult: { exitCode: 7, status: "Failure" },
      stdOut: "a\n",
      stdErr: "\ufffd",
    });
    const session = await client.exec.execServiceSession(parameters, { command: ["cat"], shell: "none" });
    const long = "x".repeat(200_000);
    session.stdIn.end(long);
    assert.equal(await text(session.stdOut), long);
  });

  test("meets a refused key, a throttle, a dropped stream and a service that dies", async (t) => {
    const { cloud, client, parameters } = await open(t);
    const run = (script, by = client) => by.exec.execServiceCommand(parameters, { command: ["sh", "-c", script] });
    const stranger = await clientOf(cloud, WRONG_KEY);
    assert.equal((await stranger.get.service({ parameters })).error.status, 401);
    await assert.rejects(run("true", stranger), /initialization failed: Invalid credentials/);
    cloud.fail({ status: 429, retryAfter: 7, times: 2 });
    const { error, rawResponse } = await client.get.service({ parameters });
    assert.deepEqual([error.status, rawResponse.headers.get("x-ratelimit-reset")], [429, "7"]);
    await assert.rejects(run("true"), /429/);
    cloud.fail({ on: "exec", drop: true });
    await assert.rejects(run("echo started; sleep 600"), /closed/);
    await until(() => isRunning(cloud, "sleep 600"));
    const session = await client.exec.execServiceSession(parameters, { command: ["sleep", "601"], shell: "none" });
    const [[failure]] = await Promise.all([once(session, "error"), cloud.kill(parameters.serviceId)]);
    assert.match(failure.message, /closed/);
    await assert.rejects(run("true"), /Could not find service/);
  });
});
