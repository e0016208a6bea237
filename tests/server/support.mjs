// Speaks to a service in plain HTTP, as a client in another language would.
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { until } from "../support.mjs";

export const TENANT = "/v1/tenants/acme";
export const SESSION = `${TENANT}/sessions/chat`;
export const NDJSON = { accept: "application/x-ndjson" };
export const CALLBACK = { $other: "a function" };
/** A script that runs until `letGo`. */
export const WAIT = "until [[ -e go ]]; do sleep 0.02; done";

/** Sends a request on a connection of its own. `token: null` sends none. */
export function begin(server, method, path, { body, headers, token = server.token } = {}) {
  const sent = request(server.url + path, {
    method,
    agent: false,
    headers: { ...(token !== null && { authorization: `Bearer ${token}` }), ...headers },
  });
  sent.end(body === undefined || typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const answer = once(sent, "response").then(async ([response]) => {
    const bytes = Buffer.concat(await response.toArray());
    const { statusCode: status, headers } = response;
    return { status, headers, body: headers["content-type"] === "application/json" ? JSON.parse(bytes) : `${bytes}` };
  });
  const vanish = () => {
    answer.catch(() => {});
    sent.destroy();
  };
  return { answer, vanish };
}

export const send = (...args) => begin(...args).answer;

export function exec(server, command, { session = SESSION, ...rest } = {}) {
  return send(server, "POST", `${session}/exec`, { body: { command }, ...rest });
}

/** Starts a script, and waits until it runs. */
export async function beginScript(server, command, { session = SESSION, ...rest } = {}) {
  const mark = `started-${session.split("/").at(-1)}`;
  const call = begin(server, "POST", `${session}/exec`, { body: { command: `touch ${mark}; ${command}` }, ...rest });
  await until(async () => (await readFile(server, mark)) !== undefined);
  return call;
}

export const letGo = (server) => send(server, "PUT", `${TENANT}/file?path=go`);

export async function readFile(server, path) {
  const { status, body } = await send(server, "POST", `${TENANT}/files/readFile`, { body: { path } });
  return status === 200 ? body : undefined;
}

export async function auditOf(server, options = { kind: "bash" }) {
  return (await send(server, "POST", `${TENANT}/audit/list`, { body: { options } })).body;
}

export async function mint(server, tenantId, ttlSeconds) {
  return (await send(server, "POST", "/v1/tokens", { body: { tenantId, ttlSeconds } })).body;
}

/** The value of one series, by its name without the prefix and with its labels. */
export async function metric(server, series) {
  const lines = (await send(server, "GET", "/metrics")).body.split("\n");
  const line = lines.find((one) => one.startsWith(`tenantbox_${series} `));
  return Number(line?.split(" ").at(-1));
}

export function logOf(server) {
  const lines = server.log().split("\n").slice(0, -1);
  return lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
}

/** A bare connection. `heard` resolves to all that the service has sent, once it has closed. */
export async function dial(t, server) {
  const socket = connect(new URL(server.url).port, "127.0.0.1");
  t.after(() => socket.destroy());
  await once(socket, "connect");
  const pieces = [];
  socket.on("data", (piece) => pieces.push(piece)).on("error", () => {});
  return { socket, heard: new Promise((resolve) => socket.on("close", () => resolve(`${Buffer.concat(pieces)}`))) };
}

export function head(server, method, path, length) {
  return `${method} ${path} HTTP/1.1\r\nhost: test\r\nauthorization: Bearer ${server.token}\r\ncontent-length: ${length}\r\n\r\n`;
}

/** A refusal's status and code. */
export const verdict = ({ status, body }) => [status, body.code];
