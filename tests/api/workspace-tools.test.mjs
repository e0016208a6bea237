// The toolset for apps that exchange files with their users.
import assert from "node:assert/strict";
import { test } from "node:test";
import { workspaceTools } from "tenantbox";
import { open, sandboxError } from "../support.mjs";

const SECRET = "made-up-secret-0123456789";

async function openTools(t, options) {
  const { home, session } = await open(t, options);
  const tools = workspaceTools(session);
  return { home, session, tools, use: (name, input) => tools[name].execute(input) };
}

function assertFails(result, error) {
  assert.equal(result.success, false);
  assert.match(result.error, error);
}

test("there are seven tools, and none without a sandbox", async (t) => {
  const { tools } = await openTools(t);
  const names = "exec list_files read_file write_file edit_file upload_attachment download_attachment";
  assert.equal(Object.keys(tools).join(" "), names);
  assert.match(tools.exec.inputSchema["~standard"].jsonSchema.input().properties.timeout.description, /Default 300,/);
  const { session } = await open(t, { sandbox: false });
  assert.throws(() => workspaceTools(session), sandboxError("UNSUPPORTED"));
  assert.throws(() => workspaceTools({}), sandboxError("INVALID_ARGUMENT"));
});

test("exec reports success, failure, a block and a timeout", async (t) => {
  const { use } = await openTools(t, { workspaceFiles: { "d/.env": "A=1" }, sandbox: { limits: { timeoutMs: 1 } } });
  const expected = { success: true, stdout: "/workspace/d\n", stderr: "", exit_code: 0 };
  assert.deepEqual(await use("exec", { command: "sleep 0.05; pwd", working_dir: "d" }), expected);
  const failed = await use("exec", { command: "echo out; echo err >&2; exit 3" });
  assertFails(failed, /exited with code 3/);
  assert.deepEqual([failed.stdout, failed.stderr, failed.exit_code], ["out\n", "err\n", 3]);
  assertFails(await use("exec", { command: "cat d/.env" }), /^Blocked: .*credentials/);
  assertFails(await use("exec", { command: "sleep 9", timeout: 0.05 }), /larger timeout/);
  assertFails(await use("exec", { command: "pwd", working_dir: "none" }), /No such file/);
  assertFails(await use("exec", { cmd: "pwd" }), /command is required/);
});

test("list_files gives names, sizes, permissions and times, to a depth", async (t) => {
  const { use, session } = await openTools(t, { workspaceFiles: { "d/a.txt": "abc" } });
  await session.bash("chmod 640 d/a.txt; touch -d 2020-01-02T03:04:05Z d/a.txt");
  assert.deepEqual(
    (await use("list_files", { path: "." })).files.map(({ name }) => name),
    ["d"],
  );
  assert.deepEqual((await use("list_files", { path: ".", depth: 2 })).files[1], {
    name: "a.txt",
    path: "/workspace/d/a.txt",
    type: "file",
    size: 3,
    permissions: "rw-r-----",
    modified_at: "2020-01-02T03:04:05.000Z",
  });
  await session.bash("touch d/{1..1200}");
  const many = await use("list_files", { path: "d" });
  assert.equal(many.files.length, 1000);
  assert.match(many.note, /first 1000 of 1201/);
  assertFails(await use("list_files", { path: "none" }), /No such file/);
});

test("text and bytes are written and read back, within their limits", async (t) => {
  const { use } = await openTools(t, { sandbox: { limits: { readFileBytes: 8, writeFileBytes: 12 } } });
  const written = await use("write_file", { file_path: "a/b.txt", content: "é\n" });
  assert.deepEqual(written, { success: true, file_path: "/workspace/a/b.txt", file_size: 3 });
  assert.deepEqual(await use("read_file", { file_path: "a/b.txt" }), {
    success: true,
    content: "é\n",
    format: "text",
    file_size: 3,
  });
  await use("write_file", { file_path: "c", content: "AP/+\ngA==", format: "bytes" });
  assert.deepEqual(await use("read_file", { file_path: "c" }), {
    success: true,
    content: "AP/+gA==",
    format: "bytes",
    file_size: 4,
  });
  assertFails(await use("write_file", { file_path: "c", content: "not base64!", format: "bytes" }), /not valid base64/);
  assertFails(await use("write_file", { file_path: "c", content: "", format: "hex" }), /format/);
  assertFails(await use("write_file", { file_path: "c", content: "x".repeat(13) }), /limit is 12/);
  assertFails(await use("write_file", { file_path: "new/c", content: "", create_dirs: false }), /create_dirs/);
  assert.ok((await use("write_file", { file_path: "a/c", content: "x".repeat(9), create_dirs: false })).success);
  assertFails(await use("read_file", { file_path: "a/c" }), /limit is 8/);
});

test("edit_file needs exactly one match, and keeps the rest byte for byte", async (t) => {
  const latin1 = Buffer.from("caf\xe9 one\n", "latin1");
  const { use, home } = await openTools(t, { workspaceFiles: { a: "x\naaa\nx\n", crlf: "a\r\nb\r\n", latin1 } });
  const edit = (file_path, old_text, new_text) => use("edit_file", { file_path, old_text, new_text });
  assertFails(await edit("a", "x", "y"), /more than once, first on lines 1 and 3/);
  assertFails(await edit("a", "aa", "y"), /more than once/);
  assertFails(await edit("a", "z", "y"), /is not in \/workspace\/a/);
  assertFails(await edit("a", "", "y"), /empty/);
  assertFails(await edit("none", "x", "y"), /No such file/);
  assert.deepEqual(await edit("a", "aaa", "$& $1"), { success: true, file_path: "/workspace/a" });
  assert.equal(await home.volume.readFile("a"), "x\n$& $1\nx\n");
  await edit("crlf", "a\nb", "a\nc\nd");
  assert.equal(await home.volume.readFile("crlf"), "a\r\nc\r\nd\r\n");
  await edit("latin1", "one", "two");
  assert.equal((await home.volume.readFileBytes("latin1")).toString("latin1"), "caf\xe9 two\n");
  const { kind, changes } = (await home.audit.list()).at(-1);
  assert.deepEqual([kind, changes], ["editFile", [{ path: "/workspace/latin1", kind: "modified" }]]);
});

test("an edit keeps a secret that it does not touch, and cannot replace one with the marker", async (t) => {
  const workspaceFiles = { config: `key=${SECRET}\nport=1\n`, ".env": "A=1" };
  const { use, home } = await openTools(t, { workspaceFiles, sandbox: { secrets: [SECRET] } });
  const edit = (old_text, new_text, file_path = "config") => use("edit_file", { file_path, old_text, new_text });
  assert.ok((await edit("port=1", "port=2")).success);
  assertFails(await edit("***REDACTED***\nport=2", "***REDACTED***\nport=3"), /holds a secret/);
  assertFails(await edit(SECRET, "***REDACTED***"), /holds a secret/);
  assertFails(await edit("A", "B", ".env"), /credentials/);
  assert.equal(await home.volume.readFile("config"), `key=${SECRET}\nport=2\n`);
});

test("a file goes out as an attachment and comes back whole", async (t) => {
  const { use, session, home } = await openTools(t);
  await session.bash("head -c 12M /dev/urandom > 'Q3 report.PDF'");
  const { attachment_id, ...uploaded } = await use("upload_attachment", { file_path: "Q3 report.PDF" });
  const download_url = `/api/attachments/${attachment_id}/download`;
  const file_size = 12 * 2 ** 20;
  assert.deepEqual(uploaded, {
    success: true,
    filename: "Q3 report.PDF",
    file_size,
    mime_type: "application/pdf",
    download_url,
  });
  const saved = await use("download_attachment", {
    attachment_url: `https://app.example${download_url}`,
    save_path: "in/copy",
  });
  assert.deepEqual(saved, { success: true, file_path: "/workspace/in/copy", file_size });
  assert.equal((await session.bash("cmp Q3* in/copy")).exitCode, 0);
  assert.deepEqual(
    (await home.audit.list()).map(({ kind }) => kind),
    ["bash", "upload", "download", "bash"],
  );
});

test("what is protected, secret, too large or not a file is not uploaded", async (t) => {
  const workspaceFiles = { ".env": "A=1", plain: `key: ${SECRET}`, large: "x".repeat(101) };
  const sandbox = { secrets: [SECRET], limits: { attachmentBytes: 100 } };
  const { use, session, home } = await openTools(t, { workspaceFiles, sandbox });
  await session.bash("ln -s .env link; base64 plain > encoded");
  const upload = (file_path) => use("upload_attachment", { file_path });
  for (const path of [".env", "link"]) assertFails(await upload(path), /holds credentials/);
  for (const path of ["plain", "encoded"]) assertFails(await upload(path), /holds a secret/);
  assertFails(await upload("large"), /attachmentBytes/);
  for (const path of [".", "/dev/zero"]) assertFails(await upload(path), /regular file/);
  assert.deepEqual(await home.attachments.list(), []);
});

test("another tenant's attachment, and any other URL, is not found", async (t) => {
  const { home: other } = await open(t, { tenantId: "other" });
  const { downloadUrl } = await other.attachments.add("a.txt", "theirs");
  const { use } = await openTools(t);
  for (const attachment_url of [downloadUrl, "file:///etc/passwd", "/api/attachments/../download"]) {
    assertFails(await use("download_attachment", { attachment_url, save_path: "a" }), /no such attachment/);
  }
});

test("a host's store that hangs times out, and its errors are redacted", async (t) => {
  const store = {
    put: () => new Promise(() => {}),
    get: () => Promise.reject(new Error(`bad ${SECRET}`)),
    list() {},
    delete() {},
  };
  const { use } = await openTools(t, {
    workspaceFiles: { a: "" },
    attachments: { store },
    sandbox: { secrets: [SECRET] },
  });
  assertFails(await use("upload_attachment", { file_path: "a", timeout_seconds: 0.05 }), /timed out/);
  assertFails(
    await use("download_attachment", { attachment_url: "0".repeat(32), save_path: "a" }),
    /^bad \*\*\*REDACTED/,
  );
});
