// Vercel Sandbox: a sandbox has a lasting name, and each boot of it is a session. Commands answer in NDJSON.
import { posix } from "node:path";
import { asText } from "./core/output.mjs";
import { ensure, ensureEach, ensureKey, isCidr, isDomain, unchecked } from "./core/refusal.mjs";
import { hasLabels, randomId, StandIn } from "./core/stand-in.mjs";

const SHAPE = { user: "ubuntu", home: "/home/ubuntu", cwd: "/vercel/sandbox", sudo: true };
const SANDBOXES = "(/api)?/v2/sandboxes";
const SESSION = `${SANDBOXES}/sessions/:session`;
const CODES = { 400: "bad_request", 401: "forbidden", 403: "forbidden", 404: "not_found", 429: "rate_limited" };

const POLICY = { mode: ["allow-all", "deny-all"], allow: "any", subnets: { allow: "strings", deny: "strings" } };
const NEW_SANDBOX = {
  "projectId!": "string",
  name: "string",
  image: "string",
  timeout: "integer",
  resources: { vcpus: "integer" },
  env: "map",
  tags: "map",
  persistent: "boolean",
  networkPolicy: POLICY,
  ...unchecked("ports source runtime networkId snapshotExpiration keepLastSnapshots mounts region failoverRegions"),
};
const COMMAND = {
  "command!": "string",
  args: "strings",
  cwd: "string",
  env: "map",
  sudo: "boolean",
  timeout: "integer",
  wait: "boolean",
  logs: "boolean",
  attachStdin: "boolean",
};
const FILE = { "path!": "string", cwd: "string" };

export class Vercel extends StandIn {
  name = "vercel";
  apiKey = `vcp_${randomId(12)}`;
  env = { VERCEL_TOKEN: this.apiKey, VERCEL_TEAM_ID: "team_standin", VERCEL_PROJECT_ID: "prj_standin" };
  /** Accepted in place of the token. Its claims name the team and the project. */
  oidcToken = [{ alg: "none" }, { owner_id: "team_standin", project_id: "prj_standin", exp: 2 ** 32 }, randomId()]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");

  longestMinutes = this.options.freePlan ? 45 : 24 * 60;

  routes = [
    ["POST (/api)?/v[23]/sandboxes", "create", this.create],
    [`GET ${SANDBOXES}`, "list", this.list],
    [`GET ${SANDBOXES}/:name`, "get", this.get],
    [`DELETE ${SANDBOXES}/:name`, "delete", this.delete],
    [`GET ${SESSION}`, "get", (call, where) => call.reply(200, describe(this.session(where)))],
    [`POST ${SESSION}/stop`, "stop", this.stop],
    [`POST ${SESSION}/extend-timeout`, "extend", this.extend],
    [`POST ${SESSION}/network-policy`, "network", this.setNetwork],
    [`POST ${SESSION}/cmd`, "exec", this.execute],
    [`GET ${SESSION}/cmd/:command`, "other", this.getCommand],
    [`GET ${SESSION}/cmd/:command/logs`, "logs", this.logs],
    [`POST ${SESSION}/cmd/:command/kill`, "kill", this.signal],
    [`POST ${SESSION}/cmd/:command/stdin`, "other", this.sendInput],
    [`POST ${SESSION}/fs/read`, "read", this.read],
    [`POST ${SESSION}/fs/write`, "write", this.write],
    [`POST ${SESSION}/fs/mkdir`, "write", this.makeDirectory],
  ];

  /** Vercel refuses a wrong token with 403, not 401. */
  authenticate(call) {
    if (call.bearer !== this.oidcToken) ensureKey(call.bearer, this.apiKey, 403);
    ensure(call.query.teamId === this.env.VERCEL_TEAM_ID, 403, "Not authorized for this team");
  }

  errorBody({ status, message, code = CODES[status] ?? "internal_server_error" }) {
    return { error: { code, message } };
  }

  survivesExpiry({ request }) {
    return request.persistent !== false;
  }

  ensureProject(projectId) {
    ensure(projectId === this.env.VERCEL_PROJECT_ID, 404, "Project not found");
  }

  named(call, name) {
    this.ensureProject(call.query.projectId);
    ensure(this.find(name), 404, `Named sandbox '${name}' not found for this project`);
    return this.find(name);
  }

  session({ session }) {
    const sandbox = this.records().find(({ sessionIds }) => sessionIds.includes(session));
    ensure(sandbox, 404, "Sandbox session not found");
    return sandbox;
  }

  running(where) {
    const sandbox = this.session(where);
    const isLive = sandbox.running && sandbox.sessionIds.at(-1) === where.session;
    ensure(isLive, 410, "Sandbox has stopped execution and is no longer available", "sandbox_stopped");
    return sandbox;
  }

  async create(call) {
    const request = call.json(NEW_SANDBOX);
    const { name: id = `sandbox-${randomId(6)}`, timeout = 300_000, env } = request;
    this.ensureProject(request.projectId);
    checkPolicy(request.networkPolicy ?? {});
    ensure(/^[\w-]+$/.test(id), 400, "The name may have only letters, digits, hyphens and underscores");
    ensure(!this.find(id), 409, `A sandbox named '${id}' already exists`, "conflict");
    ensure(
      timeout > 0 && timeout <= this.longestMinutes * 60_000,
      400,
      `\`timeout\` should be <= ${this.longestMinutes}m`,
    );
    const sandbox = await this.createSandbox({ id, request, shape: SHAPE, env, timeout, sessionIds: [] });
    call.reply(200, describe(boot(sandbox)));
  }

  list(call) {
    const { project, namePrefix = "", tags } = call.query;
    this.ensureProject(project);
    const wanted = Object.fromEntries(tags ? [tags.split(":")] : []);
    const found = this.records().filter(
      ({ id, request }) => id.startsWith(namePrefix) && hasLabels(request.tags, wanted),
    );
    const sandboxes = found.map((sandbox) => describe(sandbox).sandbox);
    call.reply(200, { sandboxes, pagination: { count: found.length, next: null } });
  }

  get(call, { name }) {
    const sandbox = this.named(call, name);
    const resumed = !sandbox.running && call.query.resume === "true";
    ensure(!resumed || this.survivesExpiry(sandbox), 410, "The sandbox has no snapshot", "snapshot_not_found");
    call.reply(200, { ...describe(resumed ? boot(sandbox) : sandbox), resumed });
  }

  async delete(call, { name }) {
    const sandbox = this.named(call, name);
    await this.kill(name);
    call.reply(200, { sandbox: describe(sandbox).sandbox });
  }

  async stop(call, where) {
    const sandbox = this.session(where);
    await sandbox.stop();
    call.reply(200, describe(sandbox));
  }

  /** The duration is added to the time that is left. */
  extend(call, where) {
    const sandbox = this.running(where);
    const expiry = sandbox.expiresAt + call.json({ "duration!": "integer" }).duration;
    const isInPlan = expiry - sandbox.bootedAt <= this.longestMinutes * 60_000;
    ensure(isInPlan, 400, "The extension is over the plan's limit", "sandbox_timeout_invalid");
    sandbox.expireAt(expiry);
    call.reply(200, { session: describe(sandbox).session });
  }

  setNetwork(call, where) {
    const sandbox = this.running(where);
    sandbox.request.networkPolicy = checkPolicy(call.json(POLICY));
    call.reply(200, { session: describe(sandbox).session });
  }

  async execute(call, where) {
    const sandbox = this.running(where);
    const {
      command: name,
      args = [],
      cwd = SHAPE.cwd,
      env,
      sudo,
      timeout,
      wait,
      logs,
      attachStdin,
    } = call.json(COMMAND);
    ensure(cwd === SHAPE.cwd || (await sandbox.isDirectory(cwd)), 400, `chdir ${cwd}: no such file or directory`);
    const options = { cwd, env, user: sudo ? "root" : SHAPE.user, timeoutMs: timeout, hasInput: attachStdin };
    const child = await sandbox.start([name, ...args], options);
    const id = `cmd_${randomId()}`;
    const command = { id, name, args, cwd, sessionId: where.session, exitCode: null, startedAt: Date.now() };
    const job = { command, child, log: [], listeners: new Set(), bytesWritten: 0 };
    sandbox.jobs.set(id, job);

    const stream = wait && call.stream("application/x-ndjson", jsonLine);
    if (stream) stream.send({ command });
    else call.reply(200, { command });
    if (stream && logs) job.listeners.add(stream);
    job.done = follow(job);
    if (stream) stream.end((await job.done).lost ? stoppedLine() : { command });
  }

  job(where) {
    const job = this.running(where).jobs.get(where.command);
    ensure(job, 404, "Command not found");
    return job;
  }

  async getCommand(call, where) {
    if (call.query.wait === "true") await this.job(where).done;
    call.reply(200, { command: this.job(where).command });
  }

  async logs(call, where) {
    const job = this.job(where);
    const stream = call.stream("application/x-ndjson", jsonLine);
    job.log.forEach(stream.output);
    job.listeners.add(stream);
    stream.end(...((await job.done).lost ? [stoppedLine()] : []));
  }

  async signal(call, where) {
    const { command, child } = this.job(where);
    const { signal } = call.json({ "signal!": "integer" });
    if (command.exitCode === null) await child.kill(signal);
    call.reply(200, { command });
  }

  sendInput(call, where) {
    const job = this.job(where);
    const {
      data = "",
      offset = job.bytesWritten,
      close,
    } = call.json({ data: "string", offset: "integer", close: "boolean" });
    ensure(job.child.stdin?.writable && offset <= job.bytesWritten, 400, "The command's stdin is not open there");
    const bytes = Buffer.from(data, "base64").subarray(job.bytesWritten - offset);
    job.bytesWritten += bytes.length;
    job.child.stdin[close ? "end" : "write"](bytes);
    call.reply(200, { command: job.command, bytesWritten: job.bytesWritten });
  }

  async read(call, where) {
    call.reply(200, await this.running(where).readFile(pathOf(call.json(FILE))));
  }

  async write(call, where) {
    const sandbox = this.running(where);
    ensure(call.headers["content-type"] === "application/gzip", 415, "The type must be application/gzip");
    await sandbox.tool('tar -xzmf - -C "$1"', [call.headers["x-cwd"] ?? SHAPE.cwd], { input: call.body });
    call.reply(200, {});
  }

  async makeDirectory(call, where) {
    await this.running(where).tool('mkdir "$1"', [pathOf(call.json(FILE))]);
    call.reply(200, {});
  }
}

const jsonLine = (message) => `${JSON.stringify(message)}\n`;
const pathOf = ({ cwd, path }) => posix.resolve(cwd ?? SHAPE.cwd, path);
const stoppedLine = () => ({
  stream: "error",
  data: { code: "sandbox_stream_closed", message: "Sandbox stream was closed" },
});

function boot(sandbox) {
  sandbox.sessionIds.push(`sbx_${randomId()}`);
  Object.assign(sandbox, { running: true, bootedAt: Date.now(), jobs: new Map() });
  sandbox.expireAt(sandbox.bootedAt + sandbox.timeout);
  return sandbox;
}

async function follow({ command, child, log, listeners }) {
  const outcome = await child.read(
    asText((stream, data) => {
      log.push({ stream, data });
      return Promise.all([...listeners].map((listener) => listener.output({ stream, data })));
    }),
  );
  command.exitCode = outcome.exitCode ?? null;
  return outcome;
}

function describe({ id, request, running, sessionIds, createdAt, bootedAt, expiresAt, timeout }) {
  const vcpus = request.resources?.vcpus ?? 2;
  const status = running ? "running" : "stopped";
  const common = {
    status,
    vcpus,
    memory: vcpus * 2048,
    region: "iad1",
    cwd: SHAPE.cwd,
    createdAt,
    updatedAt: bootedAt,
  };
  const sessionId = sessionIds.at(-1);
  return {
    sandbox: {
      ...common,
      name: id,
      persistent: request.persistent ?? true,
      currentSessionId: sessionId,
      tags: request.tags,
    },
    session: { ...common, id: sessionId, requestedAt: bootedAt, timeout: running ? expiresAt - bootedAt : timeout },
    routes: [],
  };
}

function checkPolicy(policy) {
  const { mode, allow, subnets } = policy;
  ensure(!(mode && (allow || subnets)), 400, "A network policy has either a mode or rules");
  ensureEach(
    Array.isArray(allow) ? allow : Object.keys(allow ?? {}),
    (host) => host === "*" || isDomain(host),
    "a domain",
  );
  ensureEach([...(subnets?.allow ?? []), ...(subnets?.deny ?? [])], isCidr, "a CIDR");
  return policy;
}
