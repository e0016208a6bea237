// Import this before any SDK. From then on the process has no keys or proxies, and can connect only to its stand-ins.
import assert from "node:assert/strict";
import { Socket } from "node:net";
import { after, afterEach } from "node:test";
import { skip, startCloud } from "../clouds/index.mjs";
import { until as poll } from "../until.mjs";

export { skip };

export const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
export const WRONG_KEY = "made-up-wrong-key";

/** The environment as it was, for the installer of the one SDK that is not on npm. */
export const hostEnv = { ...process.env };
for (const name of Object.keys(process.env)) if (!/^(PATH|TMPDIR|NODE_TEST_\w+)$/.test(name)) delete process.env[name];

/** The `host:port` of each open stand-in. */
export const allowed = new Set();
/** Where this process tried to connect, and was stopped. A test after which it is not empty fails. */
export const strays = [];

// Every HTTP, HTTP/2, TLS and WebSocket client passes through here, before any name is looked up.
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const { host, port } = typeof first === "object" ? first : { port: first, host: second };
  // Node prefers a socket's path to a port.
  const place = first.path || `${host}:${port}`;
  if (allowed.has(place)) return connect.apply(this, args);
  strays.push(place);
  throw new Error(`${place} is not a stand-in`);
};

const assertNoStrays = () => assert.deepEqual(strays.splice(0), []);
afterEach(assertNoStrays);
after(assertNoStrays);

/** A stand-in that closes after the test `t`. */
export async function standIn(t, name, options) {
  const cloud = await startCloud(name, options);
  const { host } = new URL(cloud.url);
  allowed.add(host);
  t.after(() => cloud.close().then(() => allowed.delete(host)));
  return cloud;
}

export const requestsOf = (cloud, wanted) => cloud.requests.filter(({ operation }) => operation === wanted);

/** Checks that the only sandbox expires about `ms` after the last request of an operation. */
export function assertExpiresIn(cloud, operation, ms) {
  const { expiresAt } = cloud.sandboxes()[0];
  assert.ok(
    expiresAt >= requestsOf(cloud, operation).at(-1).at + ms && expiresAt <= Date.now() + ms,
    String(expiresAt),
  );
}

/** Most conditions here start a program. */
export const until = (condition) => poll(condition, 50);

/** Whether the only sandbox has a process with this command line. */
export async function isRunning(cloud, commandLine) {
  const { stdout } = await cloud
    .sandboxes()[0]
    .run(String.raw`for p in /proc/[0-9]*; do tr '\0' ' ' < $p/cmdline; echo; done`);
  return stdout.split("\n").includes(`${commandLine} `);
}
