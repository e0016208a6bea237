// Together's Code Interpreter: a session is a Python kernel that runs one cell at a time, and ends after an hour.
import { readFileSync } from "node:fs";
import { asText } from "./core/output.mjs";
import { ensure, ensureKey, shaped } from "./core/refusal.mjs";
import { isoTime, randomId, StandIn } from "./core/stand-in.mjs";

const SHAPE = { user: "user", home: "/home/user" };
const KERNEL = readFileSync(new URL("together-kernel.py", import.meta.url), "utf8");
const LIFETIME_MS = 3600_000;

const EXECUTE = { "language!": ["python"], "code!": "string", session_id: "string", files: "list" };
const FILE = { "name!": "string", "content!": "string", "encoding!": ["string", "base64"] };

export class Together extends StandIn {
  name = "together";
  apiKey = `tgp_v1_${randomId(20)}`;
  env = { TOGETHER_API_KEY: this.apiKey };

  routes = [
    ["POST /v1/tci/execute", ({ body }) => (/"session_id": ?"/.test(body) ? "exec" : "create"), this.execute],
    ["GET /v1/tci/sessions", "list", this.list],
  ];

  authenticate(call) {
    ensureKey(call.bearer, this.apiKey);
  }

  errorBody({ status, message }) {
    return { error: { message, type: status < 500 ? "invalid_request_error" : "server_error" } };
  }

  list(call) {
    const sessions = this.sandboxes().map(({ id, createdAt, expiresAt, executions }) => ({
      id,
      execute_count: executions.length,
      started_at: isoTime(createdAt),
      expires_at: isoTime(expiresAt),
      last_execute_at: isoTime(executions.at(-1) ?? createdAt),
    }));
    call.reply(200, { data: { sessions }, errors: null });
  }

  async create(request) {
    const sandbox = await this.createSandbox({ id: `ses_${randomId()}`, request, shape: SHAPE, executions: [] });
    sandbox.expireAt(Date.now() + LIFETIME_MS);
    return Object.assign(sandbox, { runCell: await startKernel(sandbox) });
  }

  /** A failure of the session is a reply of 200 with `errors`, and a failure of the code is one of its outputs. */
  async execute(call) {
    const request = call.json(EXECUTE);
    const files = (request.files ?? []).map((file) => shaped(file, FILE, "files"));
    const sandbox = request.session_id ? this.find(request.session_id) : await this.create(request);
    const gone = { data: null, errors: [`Session ${request.session_id} not found or expired`] };
    if (!sandbox) return call.reply(200, gone);
    for (const { name, content, encoding } of files) {
      ensure(!name.startsWith("/"), 400, "A file's name must be relative");
      await sandbox.writeFile(name, Buffer.from(content, encoding === "base64" ? "base64" : "utf8"));
    }
    sandbox.executions.push(Date.now());
    sandbox.record([request.code]);
    const outputs = await sandbox.runCell(request.code);
    call.reply(200, outputs ? { data: { session_id: sandbox.id, status: "completed", outputs }, errors: null } : gone);
  }
}

/** Gives a function that runs a cell and gives its outputs, or nothing if the kernel has ended. */
async function startKernel(sandbox) {
  const kernel = await sandbox.start(["python3", "-c", KERNEL], { hasInput: true, isDaemon: true });
  const waiting = [];
  let partial = "";
  const hear = (name, text) => {
    if (name === "stderr") return process.stderr.write(text);
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) waiting.shift()(JSON.parse(line));
  };
  const ended = kernel.read(asText(hear)).then(() => undefined);
  return (code) => {
    kernel.stdin.write(`${JSON.stringify(code)}\n`);
    return Promise.race([new Promise((resolve) => waiting.push(resolve)), ended]);
  };
}
