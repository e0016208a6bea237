// Northflank: a sandbox is a deployment service, which never expires. Commands run over a WebSocket, as text.
import { EventEmitter, on } from "node:events";
import { asText } from "./core/output.mjs";
import { ensure, ensureKey, parseJson, Refusal, shaped, unchecked } from "./core/refusal.mjs";
import { isoTime, randomId, StandIn } from "./core/stand-in.mjs";

const SHAPE = { user: "root", home: "/root", cwd: "/" };
const IN_PROJECT = "(/teams/:team)?/projects/:project/services";
const SERVICES = `/v1${IN_PROJECT}`;

const NEW_SERVICE = {
  "name!": "string",
  description: "string",
  tags: "strings",
  "billing!": { "deploymentPlan!": "string", gpu: "any" },
  "deployment!": {
    "instances!": "integer",
    "external!": { "imagePath!": "string", credentials: "string" },
    docker: {
      "configType!": ["default", "customEntrypoint", "customCommand", "customEntrypointCustomCommand"],
      customEntrypoint: "string",
      customCommand: "string",
    },
    ...unchecked("type storage strategy gpu gracePeriodSeconds ssh metadata"),
  },
  runtimeEnvironment: "map",
  ...unchecked("stageId infrastructure ports runtimeFiles healthChecks autoscaling createOptions"),
};
const INIT = {
  "auth!": { "type!": ["apiToken"], "apiToken!": "string" },
  "context!": {
    command: "any",
    shell: "string",
    ...unchecked("instanceName containerName user group encoding tty ttyColumns ttyRows"),
  },
};

export class Northflank extends StandIn {
  name = "northflank";
  apiKey = `nf-${randomId(24)}`;
  env = { NORTHFLANK_API_TOKEN: this.apiKey, NORTHFLANK_PROJECT_ID: "stand-in" };
  /** A path may name it, or leave it out. */
  teamId = "stand-in-team";

  routes = [
    [`POST ${SERVICES}/deployment`, "create", this.create],
    [`GET ${SERVICES}`, "list", this.list],
    [`GET ${SERVICES}/:id`, "get", this.get],
    [`DELETE ${SERVICES}/:id`, "delete", this.delete],
    [`GET /v1/command-exec${IN_PROJECT}/:id`, "exec", this.execute],
  ];

  /** A WebSocket brings its token in its first message. */
  authenticate(call) {
    if (!call.wantsWebSocket) ensureKey(call.bearer, this.apiKey);
  }

  errorBody({ status, message }) {
    return { error: { status, message } };
  }

  throttleHeaders(seconds) {
    return { "x-ratelimit-limit": 1000, "x-ratelimit-remaining": 0, "x-ratelimit-reset": seconds };
  }

  ensureProject({ team = this.teamId, project }) {
    ensure(team === this.teamId, 404, "Team not found");
    ensure(project === this.env.NORTHFLANK_PROJECT_ID, 404, "Project not found");
  }

  named({ id, ...where }) {
    this.ensureProject(where);
    ensure(this.find(id), 404, `Could not find service '${id}'`);
    return this.find(id);
  }

  async create(call, where) {
    this.ensureProject(where);
    const request = call.json(NEW_SERVICE);
    const { name, billing, deployment, runtimeEnvironment: env } = request;
    const isName = /^[a-z]((-|\s)?[a-z\d]+)*$/i.test(name) && name.length >= 3 && name.length <= 54;
    ensure(isName, 400, "name must be 3 to 54 letters, digits, hyphens or spaces, and start with a letter");
    ensure(/^nf-compute-\d+(-\d+)?$/.test(billing.deploymentPlan), 400, "Unknown deployment plan");
    const id = name.toLowerCase().replaceAll(" ", "-");
    ensure(!this.find(id), 409, "There is already a service with the same derived identifier");
    // An ordinary image's own command exits at once, and then the deployment fails.
    const stays = deployment.instances > 0 && (deployment.docker?.configType ?? "default") !== "default";
    const sandbox = await this.createSandbox({ id, request, shape: SHAPE, env, startsSlowly: true, stays });
    call.reply(200, { data: describe(sandbox) });
  }

  list(call, where) {
    this.ensureProject(where);
    const [size, page] = [Number(call.query.per_page ?? 50), Number(call.query.page ?? 1)];
    ensure(size >= 1 && size <= 100 && page >= 1, 400, "per_page must be from 1 to 100, and page at least 1");
    const services = this.records()
      .slice((page - 1) * size, page * size)
      .map(describe);
    const hasNextPage = this.records().length > page * size;
    call.reply(200, { data: { services }, pagination: { hasNextPage, count: services.length } });
  }

  get(call, where) {
    const sandbox = this.named(where);
    call.reply(200, { data: describe(sandbox) });
    sandbox.poll();
  }

  async delete(call, where) {
    await this.kill(this.named(where).id);
    call.reply(200, { data: {} });
  }

  async execute(call, where) {
    const inbox = new EventEmitter();
    const messages = on(inbox, "message");
    const socket = call.webSocket(JSON.stringify, (bytes) => inbox.emit("message", bytes));
    const receive = async () => parseJson((await messages.next()).value[0]);
    try {
      const { type, data } = await receive();
      ensure(type === "init", 400, "The first message must be init");
      const { auth, context } = shaped(data, INIT, "data");
      if (auth.apiToken !== this.apiKey) {
        return socket.end({ type: "init", data: { auth: "failed", message: `Invalid credentials: ${auth.apiToken}` } });
      }
      const sandbox = this.named(where);
      ensure(statusOf(sandbox) === "COMPLETED", 409, "No running container found");
      // Closing the socket does not end the command, and its input stays open until stdInEnd.
      const command = await sandbox.start(argvOf(context), { hasInput: true });
      socket.send({ type: "init", data: { auth: "successful", context: { instanceName: `${where.id}-0` } } });
      passInput(receive, command.stdin).catch(({ message }) => socket.end({ type: "error", data: { message } }));
      const types = { stdout: "stdOut", stderr: "stdErr" };
      const { exitCode, lost } = await command.read(asText((name, data) => socket.output({ type: types[name], data })));
      if (lost) return call.cut();
      socket.end({ type: "completion", data: { exitCode, status: exitCode === 0 ? "Success" : "Failure" } });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      socket.end({ type: "error", data: { message: error.message } });
    }
  }
}

async function passInput(receive, stdin) {
  for (let message = await receive(); message.type !== "stdInEnd"; message = await receive()) {
    ensure(message.type === "payload" && typeof message.data === "string", 400, `Unexpected message ${message.type}`);
    stdin.write(message.data);
  }
  stdin.end();
}

function argvOf({ command, shell }) {
  ensure(command?.length > 0, 400, "The stand-in has no interactive shell: give a command");
  if (shell !== "none") return [...(shell ?? "sh -c").split(" "), [command].flat().join(" ")];
  return Array.isArray(command) ? command : command.split(" ");
}

function statusOf({ isStarting, stays }) {
  if (isStarting) return "IN_PROGRESS";
  return stays ? "COMPLETED" : "FAILED";
}

function describe(sandbox) {
  const { name, description, tags = [], billing, deployment } = sandbox.request;
  const status = { deployment: { status: statusOf(sandbox), reason: "DEPLOYING" } };
  const createdAt = isoTime(sandbox.createdAt);
  return { id: sandbox.id, serviceType: "deployment", name, description, tags, billing, deployment, status, createdAt };
}
