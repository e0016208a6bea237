// A home's attachments, and the handlers that serve them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { attachmentHandler, nodeAttachmentHandler } from "tenantbox";
import { createTenantHome } from "../place.mjs";
import { open, sandboxError, scratchFolder } from "../support.mjs";

test("attachments last on the volume, out of the sandbox's sight, until they are deleted", async (t) => {
  const dataDir = scratchFolder();
  const first = await createTenantHome({ tenantId: "test", dataDir });
  assert.deepEqual(await first.attachments.list(), []);
  const added = await first.attachments.add("C:\\Users\\a\\data\r\n.csv", "a,b\n");
  assert.deepEqual([added.filename, added.mimeType, added.size], ["data__.csv", "text/csv", 4]);
  await first.close();
  await assert.rejects(first.attachments.list(), sandboxError("CLOSED"));

  const { home, session } = await open(t, { dataDir });
  assert.deepEqual(await home.attachments.list(), [added]);
  assert.deepEqual(await home.attachments.get(added.id), { attachment: added, content: Buffer.from("a,b\n") });
  assert.deepEqual(await session.listFiles(), []);
  await home.attachments.delete(added.downloadUrl);
  assert.equal(await home.attachments.get(added.id), undefined);
});

test("attachments are bounded one by one and together", async (t) => {
  const { attachments } = (await open(t, { sandbox: { limits: { attachmentBytes: 6000, volumeBytes: 10_000 } } })).home;
  await assert.rejects(attachments.add("a", Buffer.alloc(6001)), sandboxError("TOO_LARGE"));
  const { id } = await attachments.add("a", Buffer.alloc(6000));
  await assert.rejects(attachments.add("b", Buffer.alloc(6000)), sandboxError("QUOTA_EXCEEDED"));
  await attachments.delete(id);
  await attachments.add("b", Buffer.alloc(6000));
  await assert.rejects(attachments.add("..", ""), sandboxError("INVALID_ARGUMENT", /filename/));
  await assert.rejects(
    attachments.add("a", "", { mimeType: "a/b\r\nX: 1" }),
    sandboxError("INVALID_ARGUMENT", /mimeType/),
  );
});

test("a host's store is told whose each attachment is", async (t) => {
  const kept = new Map();
  const store = {
    put: async (tenantId, attachment, content) =>
      void kept.set(`${tenantId}/${attachment.id}`, { attachment, content }),
    get: async (tenantId, id) => kept.get(`${tenantId}/${id}`),
    list: async () => [],
    delete: async (tenantId, id) => void kept.delete(`${tenantId}/${id}`),
  };
  const attachments = { store, basePath: "https://app.example/files/" };
  const { session } = await open(t, { attachments, workspaceFiles: { a: "text" } });
  const { id, downloadUrl } = await session.uploadAttachment("a");
  assert.equal(downloadUrl, `https://app.example/files/${id}/download`);
  assert.deepEqual([...kept.keys()], [`test/${id}`]);
  assert.deepEqual(await session.downloadAttachment(downloadUrl, "/tmp/b"), { path: "/tmp/b", size: 4 });
  const { session: other } = await open(t, { tenantId: "other", attachments });
  await assert.rejects(other.downloadAttachment(id, "b"), sandboxError("NOT_FOUND"));
  await assert.rejects(open(t, { attachments: { store: {} } }), sandboxError("INVALID_ARGUMENT", /method put/));
  await assert.rejects(open(t, { attachments: { path: "" } }), sandboxError("INVALID_ARGUMENT", /attachments.path/));
});

const FRONTS = {
  async "the Fetch API"(_, homes) {
    const handle = attachmentHandler((request) => homes[request.headers.get("x-user")]);
    return (path, init) => handle(new Request(`http://app.example${path}`, init));
  },
  async "node:http"(t, homes) {
    const server = createServer(nodeAttachmentHandler((request) => homes[request.headers["x-user"]]));
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    return (path, init) => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
  },
};

for (const [name, start] of Object.entries(FRONTS)) {
  test(`the handler for ${name} serves each user's own attachments, as downloads`, async (t) => {
    const sandbox = { limits: { attachmentBytes: 100 } };
    const homes = { a: (await open(t, { tenantId: "a", sandbox })).home, b: (await open(t, { tenantId: "b" })).home };
    const send = await start(t, homes);
    const post = (filename, body) => {
      const headers = { "x-user": "a", ...(filename && { "x-filename": filename }) };
      return send("/api/attachments", { method: "POST", headers, body, duplex: "half" });
    };
    const created = await post(encodeURIComponent('é"; x=.html'), "<script></script>");
    assert.equal(created.status, 201);
    const { downloadUrl } = await created.json();

    const response = await send(`${downloadUrl}?v=1`, { headers: { "x-user": "a" } });
    assert.equal(await response.text(), "<script></script>");
    assert.equal(response.headers.get("content-type"), "text/html");
    assert.equal(
      response.headers.get("content-disposition"),
      `attachment; filename="___ x=.html"; filename*=UTF-8''%C3%A9%22%3B%20x%3D.html`,
    );
    assert.match(response.headers.get("content-security-policy"), /sandbox/);
    const head = await send(downloadUrl, { method: "HEAD", headers: { "x-user": "a" } });
    assert.deepEqual([head.headers.get("content-length"), await head.text()], ["17", ""]);

    assert.equal((await send(downloadUrl)).status, 401);
    assert.equal((await send(downloadUrl, { headers: { "x-user": "b" } })).status, 404);
    assert.equal((await send(downloadUrl, { method: "DELETE", headers: { "x-user": "a" } })).status, 405);
    assert.equal((await post(undefined, "")).status, 400);
    assert.equal((await post("%zz", "")).status, 400);
    assert.equal((await post("a", "x".repeat(101))).status, 413);
    assert.equal((await post("a", new Blob(["x".repeat(101)]).stream())).status, 413);
    assert.equal((await homes.a.attachments.list()).length, 1);
  });
}
