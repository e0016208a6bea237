// E2B: a REST control plane, and envd, the daemon in each sandbox, which speaks Connect with JSON.
import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { formParts } from "./core/multipart.mjs";
import { goExitCode } from "./core/output.mjs";
import { ensure, ensureEach, ensureKey, isCidr, isDomain, parseJson, shaped, unchecked } from "./core/refusal.mjs";
import { hasLabels, isoTime, randomId, StandIn } from "./core/stand-in.mjs";

const SHAPE = { user: "user", home: "/home/user", sudo: true };
const ENVD_PORT = "49983";
const CONNECT_CODES = {
  400: "invalid_argument",
  401: "unauthenticated",
  403: "permission_denied",
  404: "not_found",
  429: "resource_exhausted",
  500: "internal",
};

const NETWORK = {
  allowOut: "strings",
  denyOut: "strings",
  ...unchecked("allowPublicTraffic maskRequestHost rules allow_internet_access"),
};
const NEW_SANDBOX = {
  "templateID!": "string",
  timeout: "integer",
  envVars: "map",
  metadata: "map",
  allow_internet_access: "boolean",
  network: NETWORK,
  ...unchecked("mcp iam autoPause autoPauseMemory autoResume volumeMounts"),
};
const START = {
  "process!": { "cmd!": "string", args: "strings", envs: "map", cwd: "string" },
  stdin: "boolean",
  tag: "string",
};
const SELECTOR = { "process!": { pid: "integer", tag: "string" } };

export class E2b extends StandIn {
  name = "e2b";
  apiKey = `e2b_${randomId(20)}`;
  env = { E2B_API_KEY: this.apiKey };

  routes = [
    ["POST /v2/sandboxes", "create", this.create],
    ["GET /v2/sandboxes", "list", this.list],
    ["GET /sandboxes/:id", "get", (call, { id }) => call.reply(200, describe(this.named(id)))],
    ["POST /v2/sandboxes/:id/connect", "get", this.connect],
    ["POST /sandboxes/:id/timeout", "extend", this.extend],
    ["PUT /sandboxes/:id/network", "network", this.setNetwork],
    ["DELETE /sandboxes/:id", "delete", this.delete],
    ["GET /health", "other", (call) => this.addressed(call) && call.reply(204)],
    ["POST /process.Process/Start", "exec", this.start],
    ["POST /process.Process/SendSignal", "kill", this.signal],
    ["POST /process.Process/SendInput", "other", this.sendInput],
    ["POST /process.Process/CloseStdin", "other", this.closeInput],
    ["GET /files", "read", this.download],
    ["POST /files", "write", this.upload],
    ["POST /filesystem.Filesystem/ListDir", "read", this.listDirectory],
  ];

  authenticate(call) {
    if (call.path.includes("/sandboxes")) ensureKey(call.headers["x-api-key"], this.apiKey);
  }

  errorBody({ status, message }, call) {
    const isConnect = call.path.includes(".") && status !== 502;
    return { code: isConnect ? (CONNECT_CODES[status] ?? "unavailable") : status, message };
  }

  named(id) {
    ensure(this.find(id), 404, `sandbox "${id}" doesn't exist or you don't have access to it`);
    return this.find(id);
  }

  expiryIn(seconds) {
    const hours = this.options.freePlan ? 1 : 24;
    ensure(seconds >= 0 && seconds <= hours * 3600, 400, `Timeout cannot be greater than ${hours} hours`);
    return Date.now() + seconds * 1000;
  }

  async create(call) {
    const request = call.json(NEW_SANDBOX);
    checkNetwork(request.network ?? {});
    const expiry = this.expiryIn(request.timeout ?? 300);
    const extras = { token: randomId(), processes: new Map() };
    const sandbox = await this.createSandbox({
      id: randomId(),
      request,
      shape: SHAPE,
      env: request.envVars,
      ...extras,
    });
    sandbox.expireAt(expiry);
    call.reply(201, describe(sandbox));
  }

  list(call) {
    const pairs = [...new URLSearchParams(call.query.metadata)].map((pair) => pair.map(decodeURIComponent));
    const found = this.sandboxes().filter(({ request }) => hasLabels(request.metadata, Object.fromEntries(pairs)));
    call.reply(
      200,
      found.map((sandbox) => ({ ...describe(sandbox), envdAccessToken: undefined })),
    );
  }

  connect(call, { id }) {
    const sandbox = this.named(id);
    const { timeout } = call.json({ timeout: "integer", memory: "boolean" });
    sandbox.expireAt(Math.max(sandbox.expiresAt, this.expiryIn(timeout ?? 300)));
    call.reply(200, describe(sandbox));
  }

  extend(call, { id }) {
    this.named(id).expireAt(this.expiryIn(call.json({ "timeout!": "integer" }).timeout));
    call.reply(204);
  }

  setNetwork(call, { id }) {
    this.named(id).request.network = checkNetwork(call.json(NETWORK));
    call.reply(204);
  }

  async delete(call, { id }) {
    await this.kill(this.named(id).id);
    call.reply(204);
  }

  /** The sandbox that a call to envd is for. A proxy stands in front of envd, and a 502 is its word for "gone". */
  addressed({ headers, path }) {
    ensure(headers["e2b-sandbox-id"] && headers["e2b-sandbox-port"] === ENVD_PORT, 400, "Invalid host");
    const sandbox = this.find(headers["e2b-sandbox-id"]);
    ensure(sandbox, 502, "The sandbox was not found");
    if (path !== "/health") ensureKey(headers["x-access-token"], sandbox.token);
    return sandbox;
  }

  async start(call) {
    const sandbox = this.addressed(call);
    ensure(call.headers["content-type"] === "application/connect+json", 415, "Unsupported media type");
    ensure(call.body.length > 5 && call.body.readUInt32BE(1) === call.body.length - 5, 400, "incomplete envelope");
    const { process, stdin, tag } = shaped(parseJson(call.body.subarray(5)), START);
    const user = userOf(call);
    const stream = call.stream("application/connect+json", envelope);
    const fail = (code, message) => stream.end({ error: { code, message } });
    if (process.cwd && !(await sandbox.isDirectory(process.cwd))) {
      return fail("invalid_argument", `cwd '${process.cwd}' does not exist`);
    }

    // Unless it is refused, the input stays open, so a command that reads it waits for ever.
    const options = { user, cwd: process.cwd ?? ".", env: process.envs, hasInput: stdin !== false };
    const timeoutMs = Number(call.headers["connect-timeout-ms"]);
    const command = await sandbox.start([process.cmd, ...(process.args ?? [])], { ...options, timeoutMs });
    for (const key of [command.pid, tag]) if (key) sandbox.processes.set(key, command);
    stream.send({ event: { start: { pid: command.pid } } });
    stream.send({ event: { keepalive: {} } });
    const outcome = await command.read((name, bytes) =>
      stream.output({ event: { data: { [name]: bytes.toString("base64") } } }),
    );
    for (const key of [command.pid, tag]) sandbox.processes.delete(key);
    if (outcome.lost) return call.cut();
    if (outcome.timedOut) return fail("deadline_exceeded", "context deadline exceeded");
    stream.end({ event: { end: endEvent(outcome) } }, {});
  }

  selected(call, fields) {
    const { processes } = this.addressed(call);
    const request = call.json({ ...SELECTOR, ...fields });
    const key = request.process.pid ?? request.process.tag;
    ensure(processes.has(key), 404, `process ${key} not found`);
    return [processes.get(key), request];
  }

  async signal(call) {
    const [command, { signal }] = this.selected(call, { "signal!": ["SIGNAL_SIGKILL", "SIGNAL_SIGTERM"] });
    await command.kill(signal.replace("SIGNAL_SIG", ""));
    call.reply(200, {});
  }

  sendInput(call) {
    const [{ stdin }, { input }] = this.selected(call, { "input!": { "stdin!": "string" } });
    ensure(stdin?.writable, 500, "stdin not enabled or closed");
    stdin.write(Buffer.from(input.stdin, "base64"));
    call.reply(200, {});
  }

  closeInput(call) {
    this.selected(call)[0].stdin?.end();
    call.reply(200, {});
  }

  async download(call) {
    call.reply(200, await this.addressed(call).readFile(call.query.path ?? "", { user: userOf(call) }));
  }

  async upload(call) {
    const sandbox = this.addressed(call);
    const written = [];
    for (const { filename, content } of uploadedFiles(call)) {
      const path = sandbox.resolve(call.query.path ?? filename ?? "");
      await sandbox.writeFile(path, content, { user: userOf(call) });
      written.push({ name: posix.basename(path), type: "file", path });
    }
    call.reply(200, written);
  }

  async listDirectory(call) {
    const { path, depth } = call.json({ "path!": "string", depth: "integer" });
    const files = await this.addressed(call).listFiles(path, depth || 1, { user: userOf(call) });
    const entries = files.map(({ name, path, isDirectory, size, octalMode, modifiedAt }) => ({
      name,
      path,
      type: isDirectory ? "FILE_TYPE_DIRECTORY" : "FILE_TYPE_FILE",
      size: size ? String(size) : undefined,
      mode: Number.parseInt(octalMode, 8),
      modifiedTime: modifiedAt,
    }));
    call.reply(200, entries.length ? { entries } : {});
  }
}

function describe({ id, request, token, createdAt, expiresAt }) {
  return {
    sandboxID: id,
    templateID: request.templateID,
    metadata: request.metadata,
    state: "running",
    startedAt: isoTime(createdAt),
    endAt: isoTime(expiresAt),
    cpuCount: 2,
    memoryMB: 512,
    envdVersion: "0.5.7",
    envdAccessToken: token,
  };
}

function checkNetwork(network) {
  ensureEach(network.allowOut, (target) => isCidr(target) || isDomain(target), "a domain, an address or a CIDR");
  ensureEach(network.denyOut, isCidr, "an address or a CIDR");
  const deniesTheRest = !network.allowOut?.some(isDomain) || network.denyOut?.includes("0.0.0.0/0");
  ensure(deniesTheRest, 400, "To allow a domain, deny out must have ALL_TRAFFIC");
  return network;
}

function userOf({ headers, query }) {
  const basic = /^Basic (.*)/.exec(headers.authorization)?.[1];
  const user = query.username ?? (basic ? String(Buffer.from(basic, "base64")).split(":")[0] : SHAPE.user);
  ensure(user === "root" || user === SHAPE.user, 401, `invalid username: '${user}'`);
  return user;
}

function uploadedFiles(call) {
  const { headers, body } = call;
  if (headers["content-type"] !== "application/octet-stream")
    return formParts(call).filter(({ name }) => name === "file");
  return [{ content: headers["content-encoding"] === "gzip" ? gunzipSync(body) : body }];
}

/** A message that is not an event closes the stream. */
function envelope(message) {
  const json = Buffer.from(JSON.stringify(message));
  const head = Buffer.from([message.event ? 0 : 2, 0, 0, 0, 0]);
  head.writeUInt32BE(json.length, 1);
  return Buffer.concat([head, json]);
}

/** Protobuf's JSON leaves out zero and false. */
function endEvent(outcome) {
  const exitCode = goExitCode(outcome) || undefined;
  const status = outcome.signal ? "signal: killed" : `exit status ${outcome.exitCode}`;
  return { exitCode, exited: !outcome.signal || undefined, status, error: exitCode && status };
}
