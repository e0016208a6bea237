import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, before, describe, test } from "node:test";
import { startCloud } from "../clouds/index.mjs";
import { lacksPython, startPython } from "./agentbay-python.mjs";
import {
  ALL_BYTES,
  allowed,
  assertExpiresIn,
  isRunning,
  requestsOf,
  skip,
  standIn,
  strays,
  until,
  WRONG_KEY,
} from "./support.mjs";

const lacksChromium = spawnSync("sh", ["-c", "command -v chromium"]).status !== 0 && "chromium is missing";

// With a Config the SDK reads no .env file. It has no option for plain HTTP.
const SET_UP = `
from agentbay import AgentBay, BrowserOption, Config, CreateSessionParams, LifecyclePolicy

def client_of(host, key):
    bay = AgentBay(api_key=key, cfg=Config(endpoint=host))
    bay.client._protocol = "http"
    return bay
`;

describe("AgentBay's SDK on the stand-in", { skip: skip || lacksPython }, () => {
  let python;
  const run = (code, variables) => python.run(code, variables);
  before(() => {
    python = startPython();
    return run(SET_UP);
  });
  after(() => python?.close());

  /** Leaves `bay` and `session` in Python. */
  async function open(t, parameters = "", options = {}) {
    const cloud = await standIn(t, "agentbay", options);
    await run("bay = client_of(host, key)", { host: new URL(cloud.url).host, key: cloud.apiKey });
    const created = await run(
      `created = bay.create(CreateSessionParams(${parameters})); session = created.session; created`,
    );
    assert.ok(created.success, created.error_message);
    return { cloud, id: created.session };
  }

  test("creates, finds, refreshes and deletes a session", async (t) => {
    const policy = "LifecyclePolicy(idle_release_timeout=2, max_runtime=10)";
    const { cloud, id } = await open(t, `labels={"owner": "a b"}, lifecycle_policy=${policy}`);
    assertExpiresIn(cloud, "create", 120_000);
    const found = async (owner) => (await run('bay.list({"owner": owner})', { owner })).session_ids;
    assert.deepEqual([(await found("a b"))[0].sessionId, await found("other")], [id, []]);
    assert.equal((await run("session.get_status()")).status, "RUNNING");
    assert.equal((await run("bay.get(session.session_id).session.command.run('echo in')")).stdout, "in\n");
    assert.ok((await run("session.list_mcp_tools()")).tools.some(({ name }) => name === "shell"));
    assert.ok((await run("session.keep_alive()")).success);
    assertExpiresIn(cloud, "extend", 120_000);
    assert.ok((await run("session.delete()")).success);
    assert.deepEqual(
      [cloud.leftovers(), (await run("bay.get(session.session_id)")).code],
      [[], "InvalidMcpSession.NotFound"],
    );
  });

  test("the idle time is in seconds without a policy, and no refresh passes the longest run", async (t) => {
    assertExpiresIn((await open(t, "idle_release_timeout=90")).cloud, "create", 90_000);
    const { cloud } = await open(t, "lifecycle_policy=LifecyclePolicy(idle_release_timeout=5, max_runtime=3)");
    assertExpiresIn(cloud, "create", 180_000);
    const { expiresAt } = cloud.sandboxes()[0];
    assert.ok((await run("session.keep_alive()")).success);
    assert.equal(cloud.sandboxes()[0].expiresAt, expiresAt);
  });

  for (const link of [true, false]) {
    describe(link ? "by a session's link" : "through the control plane", () => {
      test("runs commands, whose output is text", async (t) => {
        const { cloud } = await open(t, "", { link });
        const script = String.raw`echo "$B $PWD"; printf '\377' >&2; exit 7`;
        const failed = await run('session.command.run(script, cwd="/tmp", envs={"B": "b"})', { script });
        assert.deepEqual([failed.stdout, failed.stderr, failed.exit_code], ["b /tmp\n", "\ufffd", 7]);
        assert.equal((await run('session.command.run("true")')).success, true);
        assert.match((await run('session.command.run("sleep 600", timeout_ms=200)')).error_message, /timed out/);
        assert.deepEqual(
          requestsOf(cloud, "exec").map(({ path }) => path.endsWith("/callTool")),
          [link, link, link],
        );
      });

      test("writes, lists and reads files, in chunks where it must", async (t) => {
        const { cloud } = await open(t, "", { link });
        const text = "0123456789".repeat(12_000);
        assert.ok((await run('session.fs.write_file("/tmp/in/text", text)', { text })).success);
        assert.equal(requestsOf(cloud, "write").length, link ? 1 : 3);
        assert.equal((await run('session.fs.read_file("/tmp/in/text")')).content, text);
        const whole = await run('session.call_mcp_tool("write_file", {"path": "/tmp/whole", "content": text})');
        assert.equal(/63 KB/.test(whole.error_message), !link);
        await cloud.sandboxes()[0].writeFile("/tmp/in/bytes", ALL_BYTES);
        const { content } = await run('session.fs.read_file("/tmp/in/bytes", format="bytes")');
        assert.equal(content, ALL_BYTES.toString("hex"));
        assert.ok(await run('session.fs.create_directory("/tmp/in/empty").success'));
        assert.ok(await run('session.fs.delete_file("/tmp/in/text").success'));
        const listing = await run('[(e.name, e.is_directory) for e in session.fs.list_directory("/tmp/in").entries]');
        assert.deepEqual(listing, [
          ["bytes", false],
          ["empty", true],
        ]);
        assert.match((await run('session.fs.read_file("/none")')).error_message, /No such file/);
      });

      test("takes a screenshot", async (t) => {
        await open(t, "", { link });
        const download = async () => (await fetch((await run("session.computer.screenshot()")).data)).arrayBuffer();
        const png = link
          ? Buffer.from((await run("session.computer.beta_take_screenshot()")).data, "hex")
          : Buffer.from(await download());
        const { width, height } = (await run("session.computer.get_screen_size()")).data;
        assert.deepEqual(
          [png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)],
          ["PNG", width, height],
        );
      });

      test("meets a dropped reply and an expiry", async (t) => {
        const { cloud, id } = await open(t, "", { link });
        cloud.fail({ on: "exec", drop: true });
        assert.match((await run('session.command.run("sleep 600 >&- 2>&- &")')).error_message, /disconnected/i);
        await until(() => isRunning(cloud, "sleep 600"));
        await cloud.expire(id);
        assert.match((await run('session.command.run("true")')).error_message, /code: 400/);
        assert.match((await run("session.get_status()")).error_message, /not found/);
      });
    });
  }

  test("the desktop and the phone take the SDK's actions", async (t) => {
    const act = async (cloud, device, calls) => {
      for (const call of calls) assert.equal((await run(`session.${device}.${call}`)).error_message, "", call);
      assert.deepEqual(
        cloud.sandboxes()[0].actions.map(({ name }) => name),
        calls.map((call) => call.split("(")[0]),
      );
    };
    await act((await open(t, 'image_id="linux_latest"')).cloud, "computer", [
      'click_mouse(1, 2, "double_left")',
      "move_mouse(3, 4)",
      'scroll(3, 4, "down", 2)',
      'input_text("é")',
      'press_keys(["Ctrl", "a"], hold=True)',
      'release_keys(["Ctrl", "a"])',
      "drag_mouse(3, 4, 5, 6)",
    ]);
    assert.deepEqual(JSON.parse((await run("session.computer.get_cursor_position()")).data), { x: 5, y: 6 });
    assert.match((await run("session.mobile.tap(1, 2)")).error_message, /not found/);
    const phone = await open(t, 'image_id="mobile_latest"');
    await act(phone.cloud, "mobile", ["tap(1, 2)", "swipe(1, 2, 3, 4)", 'input_text("é")', "send_key(3)"]);
    assert.equal((await run("session.mobile.beta_take_screenshot()")).height, 1920);
  });

  test("starts and stops a browser", { skip: lacksChromium }, async (t) => {
    await open(t, 'image_id="browser_latest"');
    assert.equal(await run("session.browser.initialize(BrowserOption())"), true);
    const link = new URL(await run("session.browser.get_endpoint_url()"));
    assert.equal(link.hostname, "127.0.0.1");
    allowed.add(link.host);
    t.after(() => allowed.delete(link.host));
    const version = () => fetch(`http://${link.host}/json/version`);
    assert.equal((await (await version()).json()).webSocketDebuggerUrl, link.href);
    await run("session.browser.destroy()");
    await assert.rejects(version());
  });

  test("meets a refused key and a throttle", async (t) => {
    const { cloud } = await open(t);
    assert.match((await run("client_of(host, wrong).create()", { wrong: WRONG_KEY })).error_message, /InvalidApiKey/);
    cloud.fail({ status: 429, retryAfter: 2 });
    const wait = await run(`
from agentbay.api.models import ListSessionRequest
try:
    bay.client.list_session(ListSessionRequest(authorization="Bearer " + key))
except Exception as error:
    throttle = getattr(error, "inner_exception", error)
[type(throttle).__name__, throttle.retry_after]`);
    assert.deepEqual(wait, ["ThrottlingException", 2000]);
  });

  test("Python too is stopped before it reaches any server but a test's stand-in", async (t) => {
    const other = await startCloud("agentbay");
    t.after(other.close);
    const { host, port } = new URL(other.url);
    assert.equal((await run("client_of(other, key).create()", { other: host, key: other.apiKey })).success, false);
    const connect = 'import socket; socket.socket().connect(("127.0.0.1", port))';
    await assert.rejects(run(connect, { port: Number(port) }), /is not a stand-in/);
    assert.deepEqual([strays.splice(0), other.requests], [[host, host], []]);
  });
});
