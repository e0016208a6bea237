// OpenSandbox: a REST control plane, and execd, the daemon in each sandbox, which sends output as lines without ends.
import { randomUUID } from "node:crypto";
import { STATUS_CODES } from "node:http";
import { formParts } from "./core/multipart.mjs";
import { asText, goExitCode } from "./core/output.mjs";
import { ensure, ensureEach, ensureKey, isDomain, parseJson, shaped, unchecked } from "./core/refusal.mjs";
import { hasLabels, isoTime, randomId, StandIn } from "./core/stand-in.mjs";

const SHAPE = { user: "root", home: "/root", cwd: "/" };
const EXECD = "/v1/sandboxes/:id/proxy/44772";
const TOKEN_HEADER = "X-EXECD-ACCESS-TOKEN";
/** As in the server's sample configuration. */
const LONGEST_SECONDS = 86_400;

const NEW_SANDBOX = {
  "image!": { "uri!": "string", auth: "any" },
  "entrypoint!": "strings",
  "resourceLimits!": "map",
  timeout: "integer",
  env: "map",
  metadata: "map",
  networkPolicy: { defaultAction: ["allow", "deny"], egress: "list" },
  ...unchecked("resourceRequests secureAccess credentialProxy volumes extensions platform"),
};
const RULE = { "action!": ["allow", "deny"], "target!": "string" };
const COMMAND = {
  "command!": "string",
  cwd: "string",
  envs: "map",
  timeout: "integer",
  background: [false],
  uid: "integer",
  gid: "integer",
};

export class OpenSandbox extends StandIn {
  name = "opensandbox";
  apiKey = `osb-${randomId(16)}`;
  env = { OPEN_SANDBOX_API_KEY: this.apiKey };

  routes = [
    ["POST /v1/sandboxes", "create", this.create],
    ["GET /v1/sandboxes", "list", this.list],
    ["GET /v1/sandboxes/:id", "get", this.get],
    ["DELETE /v1/sandboxes/:id", "delete", this.delete],
    ["POST /v1/sandboxes/:id/renew-expiration", "extend", this.extend],
    ["GET /v1/sandboxes/:id/endpoints/:port", "get", this.endpoint],
    [`GET ${EXECD}/ping`, "other", this.ping],
    [`POST ${EXECD}/command`, "exec", this.execute],
    [`DELETE ${EXECD}/command`, "kill", this.interrupt],
    [`GET ${EXECD}/files/download`, "read", this.download],
    [`POST ${EXECD}/files/upload`, "write", this.upload],
    [`GET ${EXECD}/directories/list`, "read", this.listDirectory],
  ];

  authenticate(call) {
    if (!call.path.includes("/proxy/")) ensureKey(call.headers["open-sandbox-api-key"], this.apiKey);
  }

  errorBody({ status, message, code = STATUS_CODES[status].toUpperCase().replaceAll(" ", "_") }) {
    return { code, message };
  }

  named(id) {
    ensure(this.find(id), 404, `Sandbox ${id} not found.`, "SANDBOX_NOT_FOUND");
    return this.find(id);
  }

  async create(call) {
    const request = call.json(NEW_SANDBOX);
    const { timeout, entrypoint, metadata, networkPolicy, env } = request;
    ensure((timeout ?? 60) >= 60, 422, "timeout must be at least 60 seconds");
    ensure(
      (timeout ?? 0) <= LONGEST_SECONDS,
      400,
      `Sandbox timeout exceeds configured maximum of ${LONGEST_SECONDS}s.`,
    );
    ensure(entrypoint.length > 0, 422, "entrypoint must have at least one item");
    const targets = networkPolicy?.egress?.map((rule) => shaped(rule, RULE, "egress").target);
    ensureEach(targets, isDomain, "a domain");
    ensureEach(Object.values(metadata ?? {}), isLabelValue, "a Kubernetes label's value");
    const extras = { startsSlowly: true, token: randomId(), processes: new Map() };
    const sandbox = await this.createSandbox({ id: randomUUID(), request, shape: SHAPE, env, ...extras });
    if (timeout) sandbox.expireAt(Date.now() + timeout * 1000);
    call.reply(202, describe(sandbox));
  }

  list(call) {
    const wanted = Object.fromEntries(new URLSearchParams(call.query.metadata));
    const found = this.records().filter(({ request }) => hasLabels(request.metadata, wanted));
    const pagination = { page: 1, pageSize: 200, totalItems: found.length, totalPages: 1, hasNextPage: false };
    call.reply(200, { items: found.map(describe), pagination });
  }

  get(call, { id }) {
    call.reply(200, describe(this.named(id)));
    this.named(id).poll();
  }

  async delete(call, { id }) {
    await this.kill(this.named(id).id);
    call.reply(204);
  }

  extend(call, { id }) {
    const { expiresAt } = call.json({ "expiresAt!": "string" });
    const isRfc3339 = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(expiresAt);
    ensure(isRfc3339 && Date.parse(expiresAt) > Date.now(), 400, "expiresAt must be a time in the future");
    this.named(id).expireAt(Date.parse(expiresAt));
    call.reply(200, { expiresAt });
  }

  /** The address has no scheme, and the headers must go with every call to it. */
  endpoint(call, { id, port }) {
    const headers = { [TOKEN_HEADER]: this.named(id).token };
    call.reply(200, { endpoint: `${new URL(this.url).host}/v1/sandboxes/${id}/proxy/${port}`, headers });
  }

  addressed(call, id) {
    const sandbox = this.named(id);
    ensureKey(call.headers[TOKEN_HEADER.toLowerCase()], sandbox.token);
    const isUp = call.path.endsWith("/ping") ? sandbox.poll() : !sandbox.isStarting;
    ensure(isUp, 502, "Could not connect to the backend sandbox");
    return sandbox;
  }

  ping(call, { id }) {
    this.addressed(call, id);
    call.reply(200);
  }

  async execute(call, { id }) {
    const sandbox = this.addressed(call, id);
    const { command, cwd, envs, timeout, uid } = call.json(COMMAND);
    ensure(!cwd || (await sandbox.isDirectory(cwd)), 400, `working directory does not exist: ${cwd}`);
    const options = { cwd, env: envs, timeoutMs: timeout, killsGroup: true, user: uid ? "user" : "root" };
    const child = await sandbox.start(["bash", "-c", command], options);
    const commandId = randomId(16);
    sandbox.processes.set(commandId, child);

    // The type says server-sent events, but the lines have no "data:".
    const line = (event) => `${JSON.stringify({ ...event, timestamp: Date.now() })}\n\n`;
    const stream = call.stream("text/event-stream", line);
    stream.send({ type: "init", text: commandId });
    stream.send({ type: "ping", text: "pong" });
    const lines = new LineSplitter((type, text) => stream.output({ type, text }));
    const outcome = await child.read(asText((name, text) => lines.add(name, text)));
    sandbox.processes.delete(commandId);
    if (outcome.lost) return call.cut();
    await lines.flush();
    stream.end(endEvent(goExitCode(outcome)));
  }

  async interrupt(call, { id }) {
    const child = this.addressed(call, id).processes.get(call.query.id);
    ensure(child, 500, "error interruptting code context. no such session", "RUNTIME_ERROR");
    await child.kill();
    call.reply(200);
  }

  async download(call, { id }) {
    call.reply(200, await this.addressed(call, id).readFile(call.query.path ?? ""));
  }

  /** Both parts must be sent as files. A mode's octal digits are written as a decimal number, such as 755. */
  async upload(call, { id }) {
    const sandbox = this.addressed(call, id);
    const parts = formParts(call).filter(({ filename }) => filename);
    const [descriptions, files] = ["metadata", "file"].map((wanted) => parts.filter(({ name }) => name === wanted));
    ensure(descriptions.length > 0, 400, "metadata file is missing", "INVALID_FILE_METADATA");
    ensure(descriptions.length === files.length, 400, "metadata and file count mismatch", "INVALID_FILE");
    for (const [index, { content }] of descriptions.entries()) {
      const fields = { "path!": "string", mode: "integer", owner: "string", group: "string" };
      const { path, mode } = shaped(parseJson(content), fields, "metadata");
      await sandbox.writeFile(path, files[index].content, { mode: mode || "" });
    }
    call.reply(200);
  }

  async listDirectory(call, { id }) {
    const files = await this.addressed(call, id).listFiles(call.query.path ?? "", Number(call.query.depth ?? 1));
    const entryOf = ({ path, isDirectory, size, octalMode, modifiedAt }) => ({
      path,
      type: isDirectory ? "directory" : "file",
      size,
      mode: Number(octalMode),
      modified_at: modifiedAt,
    });
    call.reply(200, files.map(entryOf));
  }
}

/** Splits at CR and LF and drops them. An empty line becomes "\n", and an unfinished one waits for the end. */
class LineSplitter {
  #partial = { stdout: "", stderr: "" };
  #onLine;

  constructor(onLine) {
    this.#onLine = onLine;
  }

  async add(name, text) {
    const lines = (this.#partial[name] + text).split(/\r\n|\r|\n/);
    this.#partial[name] = lines.pop();
    for (const line of lines) await this.#onLine(name, line || "\n");
  }

  async flush() {
    for (const [name, line] of Object.entries(this.#partial)) if (line) await this.#onLine(name, line);
  }
}

const isLabelValue = (text) => /^([a-z\d]([\w.-]{0,61}[a-z\d])?)?$/i.test(text);

function endEvent(exitCode) {
  if (exitCode === 0) return { type: "execution_complete" };
  const traceback = [exitCode < 0 ? "signal: killed" : `exit status ${exitCode}`];
  return { type: "error", error: { ename: "CommandExecError", evalue: String(exitCode), traceback } };
}

function describe({ id, request: { image, entrypoint, metadata }, isStarting, createdAt, expiresAt }) {
  const status = { state: isStarting ? "Pending" : "Running" };
  return { id, image, entrypoint, metadata, status, createdAt: isoTime(createdAt), expiresAt: isoTime(expiresAt) };
}
