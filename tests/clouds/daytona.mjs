// Daytona: a REST control plane, and a toolbox in each sandbox behind a proxy.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { STATUS_CODES } from "node:http";
import { formParts } from "./core/multipart.mjs";
import { collect, goExitCode } from "./core/output.mjs";
import { ensure, ensureEach, ensureKey, isCidr, isDomain, parseJson, unchecked } from "./core/refusal.mjs";
import { hasLabels, isoTime, randomId, StandIn } from "./core/stand-in.mjs";
import { Session } from "./daytona-session.mjs";

const API = "(/api)?/sandbox";
const TOOLBOX = "/toolbox/:id";
const SESSION = `${TOOLBOX}/process/session/:session`;
const DEFAULT_TIMEOUT_SECONDS = 10;
const THROTTLERS = {
  create: "sandbox-create",
  start: "sandbox-lifecycle",
  stop: "sandbox-lifecycle",
  delete: "sandbox-lifecycle",
};

const NETWORK = { networkBlockAll: "boolean", networkAllowList: "string", domainAllowList: "string" };
const NEW_SANDBOX = {
  name: "string",
  snapshot: "string",
  buildInfo: { "dockerfileContent!": "string", contextHashes: "strings" },
  user: "string",
  env: "map",
  labels: "map",
  cpu: "integer",
  memory: "integer",
  disk: "integer",
  ttlMinutes: "integer",
  autoStopInterval: "integer",
  autoDeleteInterval: "integer",
  ...NETWORK,
  ...unchecked("target public kvm gpu gpuType spot autoPauseInterval autoArchiveInterval queueTimeout volumes"),
  ...unchecked("outboundProxyUrl otelEndpointOverride linkedSandbox secrets"),
};

export class Daytona extends StandIn {
  name = "daytona";
  apiKey = `dtn_${randomId(32)}`;
  env = { DAYTONA_API_KEY: this.apiKey };

  routes = [
    [`POST ${API}`, "create", this.create],
    [`GET ${API}`, "list", this.list],
    [`GET ${API}/:id`, "get", this.get],
    [`GET ${API}/:id/toolbox-proxy-url`, "other", (call) => call.reply(200, { url: `${this.url}/toolbox` })],
    [`POST ${API}/:id/start`, "start", this.start],
    [`POST ${API}/:id/stop`, "stop", this.stop],
    [`POST ${API}/:id/ttl/:minutes`, "extend", this.extend],
    [`POST ${API}/:id/last-activity`, "extend", (call, { id }) => this.named(id) && call.reply(201)],
    [`POST ${API}/:id/network-settings`, "network", this.setNetwork],
    [`DELETE ${API}/:id`, "delete", this.delete],
    [`POST ${TOOLBOX}/process/execute`, "exec", this.execute],
    [`POST ${TOOLBOX}/process/session`, "other", this.openSession],
    [`DELETE ${SESSION}`, "kill", this.closeSession],
    [`POST ${SESSION}/exec`, "exec", this.executeInSession],
    [`GET ${SESSION}/command/:command`, "other", this.getCommand],
    [`GET ${SESSION}/command/:command/logs`, "logs", this.logs],
    [`POST ${SESSION}/command/:command/input`, "other", this.sendInput],
    [`GET ${TOOLBOX}/files`, "read", this.listFiles],
    [`GET ${TOOLBOX}/files/download`, "read", this.download],
    [`POST ${TOOLBOX}/files/bulk-download`, "read", this.downloadMany],
    [`POST ${TOOLBOX}/files/upload(-v2)?`, "write", this.upload],
    [`POST ${TOOLBOX}/files/bulk-upload`, "write", this.uploadMany],
  ];

  authenticate(call) {
    ensureKey(call.bearer, this.apiKey);
  }

  errorBody({ status, message }, { path }) {
    const name = STATUS_CODES[status];
    const kind = path.startsWith("/toolbox") ? { code: name.toUpperCase().replaceAll(" ", "_") } : { error: name };
    return { statusCode: status, message, path, timestamp: isoTime(Date.now()), ...kind };
  }

  throttleHeaders(seconds, operation) {
    return { [`retry-after-${THROTTLERS[operation] ?? "authenticated"}`]: seconds };
  }

  /** Without a time to live, an idle sandbox only stops. */
  survivesExpiry({ expiresAt, request }) {
    return expiresAt === null && request.autoDeleteInterval !== 0;
  }

  named(id) {
    const sandbox = this.find(id) ?? this.records().find(({ request }) => request.name === id);
    ensure(sandbox, 404, `Sandbox with ID or name ${id} not found`);
    return sandbox;
  }

  describe(sandbox, state = stateOf(sandbox)) {
    const { id, request, machine, createdAt, expiresAt } = sandbox;
    return {
      ...{ name: id, env: {}, labels: {}, cpu: 1, memory: 1, disk: 3, networkBlockAll: false, autoStopInterval: 15 },
      ...request,
      id,
      state,
      user: machine.user,
      createdAt: isoTime(createdAt),
      autoDestroyAt: isoTime(expiresAt),
      toolboxProxyUrl: `${this.url}/toolbox`,
    };
  }

  async create(call) {
    const request = checkNetwork(call.json(NEW_SANDBOX));
    const { name, snapshot, buildInfo, cpu, memory, disk, env, ttlMinutes } = request;
    const mayChoose = !(this.options.freePlan && request.domainAllowList);
    ensure(mayChoose, 400, "Network access is restricted and cannot be overridden at the sandbox level");
    ensure(!(snapshot && buildInfo), 400, "Cannot specify a snapshot when using a build info entry");
    ensure(buildInfo || !(cpu || memory || disk), 400, "Cannot specify Sandbox resources when using a snapshot");
    const isTaken = name && this.records().some((other) => other.request.name === name);
    ensure(!isTaken, 409, `Sandbox with name ${name} already exists`);
    const shape = buildInfo ? { user: "root", home: "/root" } : { user: "daytona", home: "/home/daytona", sudo: true };
    const extras = { startsSlowly: true, sessions: new Map() };
    const sandbox = await this.createSandbox({ id: randomUUID(), request, shape, env, ...extras });
    sandbox.expireAt(expiryIn(ttlMinutes));
    call.reply(200, this.describe(sandbox));
  }

  list(call) {
    const wanted = parseJson(call.query.labels ?? "{}");
    const found = this.records().filter(({ request }) => hasLabels(request.labels, wanted));
    call.reply(200, { items: found.map((sandbox) => this.describe(sandbox)), nextCursor: null });
  }

  get(call, { id }) {
    const sandbox = this.named(id);
    call.reply(200, this.describe(sandbox));
    sandbox.poll();
  }

  start(call, { id }) {
    call.reply(200, this.describe(Object.assign(this.named(id), { running: true })));
  }

  async stop(call, { id }) {
    const sandbox = this.named(id);
    const { expiresAt } = sandbox;
    await sandbox.stop();
    sandbox.expireAt(expiresAt);
    call.reply(200, this.describe(sandbox));
    if (sandbox.request.autoDeleteInterval === 0) await this.kill(sandbox.id);
  }

  extend(call, { id, minutes }) {
    ensure(/^\d+$/.test(minutes), 400, "ttlMinutes must be a non-negative integer");
    this.named(id).expireAt(expiryIn(Number(minutes)));
    call.reply(200, this.describe(this.named(id)));
  }

  setNetwork(call, { id }) {
    Object.assign(this.named(id).request, checkNetwork(call.json(NETWORK)));
    call.reply(200, this.describe(this.named(id)));
  }

  /** A sandbox that is still starting cannot be deleted. Here that passes after one refusal. */
  async delete(call, { id }) {
    const sandbox = this.named(id);
    const isBusy = sandbox.isStarting && !sandbox.hasRefusedDelete;
    sandbox.hasRefusedDelete = true;
    ensure(!isBusy, 409, "Sandbox state change in progress");
    await this.kill(sandbox.id);
    call.reply(200, this.describe(sandbox, "destroying"));
  }

  started(id) {
    const sandbox = this.named(id);
    ensure(stateOf(sandbox) === "started", 400, "no IP address found. Is the Sandbox started?");
    return sandbox;
  }

  async execute(call, { id }) {
    const sandbox = this.started(id);
    const { command, cwd, envs, timeout } = call.json({
      "command!": "string",
      cwd: "string",
      envs: "map",
      timeout: "integer",
    });
    if (cwd && !(await sandbox.isDirectory(cwd))) return call.reply(200, { exitCode: -1, result: "" });
    const timeoutMs = (timeout || DEFAULT_TIMEOUT_SECONDS) * 1000;
    const outcome = await collect(await sandbox.start(["bash", "-c", command], { cwd, env: envs, timeoutMs }));
    ensure(!outcome.lost, 502, "The sandbox closed the connection");
    ensure(!outcome.timedOut, 408, "command execution timeout");
    call.reply(200, { exitCode: goExitCode(outcome), result: outcome.mixed });
  }

  async openSession(call, { id }) {
    const sandbox = this.started(id);
    const { sessionId } = call.json({ "sessionId!": "string" });
    ensure(!sandbox.sessions.has(sessionId), 409, "session already exists");
    sandbox.sessions.set(sessionId, await Session.open(sandbox));
    call.reply(201);
  }

  session({ id, session }) {
    const found = this.started(id).sessions.get(session);
    ensure(found, 404, "session not found");
    return found;
  }

  command(where) {
    const found = this.session(where).commands.find(({ id }) => id === where.command);
    ensure(found, 404, "command not found");
    return found;
  }

  async closeSession(call, where) {
    await this.session(where).close();
    this.find(where.id)?.sessions.delete(where.session);
    call.reply(204);
  }

  async executeInSession(call, where) {
    const request = call.json({ "command!": "string", runAsync: "boolean", ...unchecked("async suppressInputEcho") });
    const command = this.session(where).run(request.command);
    if (request.runAsync || request.async) return call.reply(202, { cmdId: command.id });
    while (!command.isOver) await once(command, "change");
    ensure(command.exitCode !== undefined, 400, "session cancelled");
    call.reply(200, { cmdId: command.id, exitCode: command.exitCode, ...outputOf(command) });
  }

  getCommand(call, where) {
    const { id, command, exitCode } = this.command(where);
    call.reply(200, { id, command, exitCode });
  }

  async logs(call, where) {
    const command = this.command(where);
    if (!call.wantsWebSocket) {
      const wantsJson = call.headers.accept?.includes("application/json");
      return wantsJson ? call.reply(200, outputOf(command)) : call.reply(200, command.log());
    }
    const socket = call.webSocket();
    let from = 0;
    while (from < command.lines.length || (call.query.follow === "true" && !command.isOver)) {
      const log = command.log({ from });
      from = command.lines.length;
      if (log.length === 0) await once(command, "change");
      else {
        // Nothing keeps a prefix within one message.
        socket.send(log.subarray(0, 2));
        await socket.output(log.subarray(2));
      }
    }
    if (this.find(where.id)?.running) socket.end();
    else call.cut();
  }

  async sendInput(call, where) {
    ensure(!this.command(where).isOver, 410, "command has already completed");
    await this.session(where).sendInput(call.json({ "data!": "string" }).data);
    call.reply(204);
  }

  async listFiles(call, { id }) {
    const files = await this.started(id).listFiles(call.query.path ?? ".", Number(call.query.depth ?? 1));
    const describe = ({ isDirectory, octalMode, ...file }) => ({
      ...file,
      isDir: isDirectory,
      permissions: octalMode.padStart(4, "0"),
    });
    call.reply(200, files.map(describe));
  }

  async download(call, { id }) {
    call.reply(200, await this.started(id).readFile(call.query.path ?? ""));
  }

  /** A file that cannot be read is a part named "error", in a reply that succeeds. */
  async downloadMany(call, { id }) {
    const [sandbox, boundary, pieces] = [this.started(id), randomId(), []];
    for (const path of call.json({ "paths!": "strings" }).paths) {
      const [name, type, content] = await sandbox.readFile(path).then(
        (bytes) => ["file", "application/octet-stream", bytes],
        (refusal) => ["error", "application/json", JSON.stringify(this.errorBody(refusal, call))],
      );
      const disposition = `Content-Disposition: form-data; name="${name}"; filename=${JSON.stringify(path)}`;
      pieces.push(`--${boundary}\r\n${disposition}\r\nContent-Type: ${type}\r\n\r\n`, content, "\r\n");
    }
    const body = Buffer.concat([...pieces, `--${boundary}--\r\n`].map((piece) => Buffer.from(piece)));
    call.reply(200, body, { "content-type": `multipart/form-data; boundary=${boundary}` });
  }

  async upload(call, { id }) {
    const file = formParts(call).find(({ name, filename }) => name === "file" && filename);
    ensure(file && call.query.path, 400, "path and file are required");
    await this.started(id).writeFile(call.query.path, file.content);
    call.reply(200);
  }

  async uploadMany(call, { id }) {
    const [sandbox, paths] = [this.started(id), new Map()];
    for (const { name, content } of formParts(call)) {
      const [, index, field] = /^files\[(\d+)\]\.(path|file)$/.exec(name) ?? [];
      if (field === "path") paths.set(index, String(content));
      ensure(paths.has(index), 400, `${name}: missing .path metadata`);
      if (field === "file") await sandbox.writeFile(paths.get(index), content);
    }
    call.reply(200);
  }
}

function stateOf({ running, isStarting }) {
  if (!running) return "stopped";
  return isStarting ? "creating" : "started";
}

const expiryIn = (minutes) => (minutes ? Date.now() + minutes * 60_000 : null);

function outputOf(command) {
  const [output, stdout, stderr] = [undefined, "stdout", "stderr"].map((only) => String(command.log({ only })));
  return { output, stdout, stderr };
}

function checkNetwork(request) {
  const items = (list) => (list ? list.split(",").map((item) => item.trim()) : []);
  const [ranges, domains] = [request.networkAllowList, request.domainAllowList].map(items);
  ensureEach(ranges, (item) => isCidr(item) && /\.\d+\//.test(item), "an IPv4 CIDR");
  ensureEach(domains, (item) => isDomain(item) && /[^*]\.[a-z]{2,}$/i.test(item), "a domain with a top-level domain");
  ensure(ranges.length <= 10 && domains.length <= 100, 400, "An allow list has at most 10 networks or 100 domains");
  const choices = [request.networkBlockAll, ranges.length, domains.length].filter(Boolean);
  ensure(choices.length <= 1, 400, "networkBlockAll, networkAllowList and domainAllowList are mutually exclusive");
  return request;
}
