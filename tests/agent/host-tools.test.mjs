import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonSchema } from "ai";
import { bash, sandboxTool, workspaceTools } from "tenantbox";
import { z } from "zod";
import { z as zod3 } from "zod/v3";
import { open, sandboxError } from "../support.mjs";

const SECRET = 'pass"word-1';
const MARKER = "***REDACTED***";
const sandbox = { secrets: [SECRET, "48151623"] };

const define = (execute, inputSchema = { type: "object" }, name = "mine") => ({
  name,
  description: "A tool.",
  inputSchema,
  execute,
});

test("session.tools has what openSession added, and lacks what it disabled", async (t) => {
  const { home } = await open(t);
  const session = await home.openSession("s", { addTools: [define(() => 1)], disableTools: ["bash"] });
  assert.deepEqual(Object.keys(session.tools), ["readFile", "writeFile", "mine"]);
  assert.throws(() => bash(session), sandboxError("UNSUPPORTED", /disableTools/));
  const turn = session.toolset({ addTools: { other: define(() => 2) }, disableTools: ["mine", "bash"] });
  assert.deepEqual(Object.keys(turn), ["readFile", "writeFile", "other"]);
});

test("a tool that is disabled can be replaced", async (t) => {
  const { session } = await open(t);
  const tools = session.toolset({ addTools: [define(() => "mine", {}, "bash")], disableTools: ["bash"] });
  assert.equal(await tools.bash.execute({}), "mine");
});

test("bad tools and names are refused", async (t) => {
  const { home } = await open(t);
  const good = define(() => {});
  const withSchema = (inputSchema) => ({ addTools: [{ ...good, inputSchema }] });
  for (const [options, message] of [
    [{ tools: [] }, /Unknown option tools/],
    [{ disableTools: "bash" }, /list/],
    [{ disableTools: ["bsh"] }, /"bsh".*bash, readFile, writeFile/],
    [{ addTools: good }, /list/],
    [{ addTools: [null] }, /must be an object/],
    [{ addTools: [good, good] }, /already a tool named mine/],
    [{ addTools: [{ ...good, name: "bash" }] }, /already a tool named bash/],
    [{ addTools: [{ ...good, name: "a b" }] }, /"a b"/],
    [{ addTools: [{ ...good, description: undefined }] }, /mine.*description/],
    [{ addTools: [{ ...good, execute: undefined }] }, /mine.*execute/],
    [withSchema(undefined), /inputSchema of the tool mine/],
    [withSchema({ type: "string" }), /describe an object/],
    [withSchema({ key: z.string() }), /z\.object/],
    [withSchema({ properties: { a: { type: "text" } } }), /"text" is not a type/],
    [withSchema({ properties: { a: { $ref: "https://example.com/a" } } }), /\$ref/],
    [withSchema({ properties: { a: { exclusiveMinimum: true } } }), /must be a number/],
    [withSchema({ unevaluatedProperties: false }), /not supported/],
    [withSchema({ "~standard": { version: 1, vendor: "other", validate() {} } }), /gives no JSON Schema/],
  ]) {
    await assert.rejects(home.openSession("s", options), sandboxError("INVALID_ARGUMENT", message));
  }
});

test("every kind of schema checks the input, and gives its JSON Schema", async (t) => {
  const { session } = await open(t);
  const json = { type: "object", properties: { count: { type: "number" } }, required: ["count"] };
  for (const schema of [
    json,
    jsonSchema(json),
    z.object({ count: z.number() }),
    zod3.object({ count: zod3.number() }),
  ]) {
    const { execute, inputSchema } = sandboxTool(
      session,
      define(({ count }) => count + 1, schema),
    );
    assert.equal(await execute({ count: 1 }), 2);
    assert.match((await execute({ count: "1" })).error, /count.*number/);
    assert.deepEqual(inputSchema["~standard"].jsonSchema.input().properties, json.properties);
  }
});

test("a transform runs once, though a framework checks the input first", async (t) => {
  const { session } = await open(t);
  const schema = z.object({ words: z.string().transform(async (text) => text.split(" ")), top: z.number().default(1) });
  const { execute, inputSchema } = sandboxTool(
    session,
    define((input) => input, schema),
  );
  const { value } = await inputSchema["~standard"].validate({ words: "a b" });
  assert.deepEqual(await execute(value), { words: ["a", "b"], top: 1 });
});

test("a call is in the audit before it runs, and may use the session", async (t) => {
  const { home, session } = await open(t, { sandbox });
  const tool = define(async (_, context) => {
    const [{ kind, subject }] = await home.audit.list();
    return [kind, subject, (await context.session.bash("echo hi")).stdout];
  });
  assert.deepEqual(await sandboxTool(session, tool).execute({ key: SECRET }), [
    "tool",
    `mine {"key":"${MARKER}"}`,
    "hi\n",
  ]);
});

test("a tool does not run if its call cannot be recorded", async (t) => {
  const { session } = await open(t);
  const execute = t.mock.fn();
  const tool = sandboxTool(session, define(execute));
  await session.close();
  assert.match((await tool.execute({})).error, /closed/);
  assert.equal(execute.mock.callCount(), 0);
});

test("a secret is redacted wherever it is in a result", async (t) => {
  const { session } = await open(t, { sandbox });
  const resultOf = (execute) => sandboxTool(session, define(execute)).execute({});
  const result = await resultOf(() => ({
    [SECRET]: [{ deep: `a ${SECRET}` }, 48151623, 7, 9n, null],
    bytes: [Buffer.from(SECRET), new TextEncoder().encode(SECRET).buffer, Buffer.from([255])],
    collections: new Map([["set", new Set([SECRET])]]),
    others: [new Error(SECRET), { toJSON: () => SECRET }, new Date(0)],
    SecretAccessKey: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
  }));
  assert.deepEqual(result, {
    [MARKER]: [{ deep: `a ${MARKER}` }, MARKER, 7, "9", null],
    bytes: [MARKER, MARKER, "/w=="],
    collections: { set: [MARKER] },
    others: [{ name: "Error", message: MARKER }, MARKER, "1970-01-01T00:00:00.000Z"],
    SecretAccessKey: MARKER,
  });
  assert.deepEqual(await resultOf(() => Promise.reject(new Error(`Bad ${SECRET}`))), { error: `Bad ${MARKER}` });
  assert.equal(await resultOf(() => ReadableStream.from(["draft", SECRET])), MARKER);
  assert.equal(await resultOf(() => {}), null);
  const cycle = {};
  cycle.self = cycle;
  assert.match((await resultOf(() => cycle)).error, /circular/);
});

test("sandboxTool makes a tool of a session's method", async (t) => {
  const { session } = await open(t, { workspaceFiles: { "d/f": new Uint8Array([0, 1, 2, 255]) } });
  const list = sandboxTool(session, "listFiles", { name: "ls", description: "Lists." });
  assert.deepEqual([list.name, list.description], ["ls", "Lists."]);
  assert.equal((await list.execute({ path: "d" })).files[0].path, "/workspace/d/f");
  const read = sandboxTool(session, "readFileBytes");
  assert.deepEqual(await read.execute({ path: "d/f", offset: 1 }), { base64: "AQL/", size: 4 });
  assert.match((await read.execute({ path: "missing" })).error, /No such file/);
  assert.equal((await sandboxTool(session, "bash").execute({ command: "echo hi" })).stdout, "hi\n");
  await session.writeFile("note", "a b");
  await sandboxTool(session, "editFile").execute({ file_path: "note", old_text: "b", new_text: "c" });
  const { download_url } = await sandboxTool(session, "uploadAttachment").execute({ file_path: "note" });
  await sandboxTool(session, "downloadAttachment").execute({ attachment_url: download_url, save_path: "copy" });
  assert.equal(await session.readFile("copy"), "a c");
  assert.throws(() => sandboxTool(session, "close"), sandboxError("INVALID_ARGUMENT", /listFiles/));
});

test("a session's own tools can be added to it, and no call is recorded twice", async (t) => {
  const [{ home, session }, other] = [await open(t), await open(t)];
  const addTools = {
    ...workspaceTools(session),
    mine: sandboxTool(
      session,
      define(() => 1),
    ),
  };
  const tools = session.toolset({ addTools });
  assert.equal((await tools.exec.execute({})).success, false);
  await tools.exec.execute({ command: "true" });
  await tools.mine.execute({});
  const kindsIn = async ({ audit }) => (await audit.list()).map(({ kind }) => kind);
  assert.deepEqual(await kindsIn(home), ["bash", "tool"]);
  await other.session.toolset({ addTools }).exec.execute({ command: "true" });
  assert.deepEqual(await kindsIn(other.home), ["tool"]);
});
