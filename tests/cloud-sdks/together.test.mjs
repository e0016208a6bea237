import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ALL_BYTES, assertExpiresIn, requestsOf, skip, standIn, WRONG_KEY } from "./support.mjs";

const { default: Together } = await import("together-ai");

const interpreterOf = (cloud, apiKey = cloud.apiKey) =>
  new Together({ apiKey, baseURL: `${cloud.url}/v1` }).codeInterpreter;

async function open(t) {
  const cloud = await standIn(t, "together");
  const interpreter = interpreterOf(cloud);
  const { session_id } = (await interpreter.execute({ language: "python", code: "count = 0" })).data;
  const execute = (code, files) => interpreter.execute({ language: "python", session_id, code, files });
  return { cloud, interpreter, id: session_id, execute };
}

describe("Together's SDK on the stand-in", { skip }, () => {
  test("a session keeps its variables, and has outputs but no exit code", async (t) => {
    const { cloud, interpreter, id, execute } = await open(t);
    assertExpiresIn(cloud, "create", 3600_000);
    const { data } = await execute("import sys\nprint('é')\nprint('e', file=sys.stderr)\ncount + 2");
    assert.deepEqual(data.outputs, [
      { type: "stdout", data: "é\n" },
      { type: "stderr", data: "e\n" },
      { type: "execute_result", data: { "text/plain": "2" } },
    ]);
    const [failure] = (await execute("sys.exit(7)")).data.outputs;
    assert.equal(failure.type, "error");
    assert.match(failure.data, /SystemExit: 7/);
    const [session] = (await interpreter.sessions.list()).data.sessions;
    assert.deepEqual([session.id, session.execute_count], [id, 3]);
  });

  test("uploads files beside the code", async (t) => {
    const { execute } = await open(t);
    const files = [
      { name: "bytes", encoding: "base64", content: ALL_BYTES.toString("base64") },
      { name: "text", encoding: "string", content: "é" },
    ];
    const { data } = await execute("print((open('bytes', 'rb').read() + open('text', 'rb').read()).hex())", files);
    assert.equal(data.outputs[0].data, `${ALL_BYTES.toString("hex")}c3a9\n`);
  });

  test("meets a refused key, a throttle, a dropped reply and an expiry", async (t) => {
    const { cloud, id, execute } = await open(t);
    await assert.rejects(interpreterOf(cloud, WRONG_KEY).sessions.list(), Together.AuthenticationError);
    cloud.fail({ on: "exec", status: 429, retryAfter: 1 });
    cloud.fail({ on: "exec", drop: true });
    // The SDK tries again after both, so the code runs twice.
    assert.equal((await execute("count += 1\nprint(count)")).data.outputs[0].data, "2\n");
    assert.deepEqual(
      requestsOf(cloud, "exec").map(({ status }) => status),
      [429, undefined, 200],
    );
    await cloud.expire(id);
    assert.match((await execute("count")).errors[0], /expired/);
  });
});
