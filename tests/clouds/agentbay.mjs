// AgentBay: form-encoded actions on one path. All that happens inside a session is a call to an MCP tool.
import { randomUUID } from "node:crypto";
import { startBrowser } from "./agentbay-browser.mjs";
import { DESKTOP, PHONE, screenshotOf } from "./agentbay-devices.mjs";
import { FILES, SHELL } from "./agentbay-system.mjs";
import { ensure, ensureKey, parseJson, Refusal, shaped, unchecked } from "./core/refusal.mjs";
import { hasLabels, randomId, StandIn } from "./core/stand-in.mjs";

const SHAPE = { user: "root", home: "/root" };
const VERSION = "2025-05-06";
const MINUTE = 60_000;
/** The most that CallMcpTool carries. A session's link has no such limit. */
const LONGEST_ARGS = 63 * 1024;
const CODES = { 400: "InvalidParameter", 401: "InvalidApiKey", 429: "Throttling", 503: "ServiceUnavailable" };

const SYSTEM = { ...SHELL, ...FILES };
const IMAGES = {
  code_latest: { tools: SYSTEM },
  linux_latest: { tools: { ...SYSTEM, ...DESKTOP.tools }, screen: DESKTOP.screen },
  browser_latest: { tools: { ...SYSTEM, stopChrome: [{}, stopBrowser] }, hasBrowser: true },
  mobile_latest: { tools: { ...SYSTEM, ...PHONE.tools }, screen: PHONE.screen },
};
const NEW_SESSION = {
  Authorization: "string",
  ImageId: Object.keys(IMAGES),
  ...unchecked("Labels Timeout MaxRuntime ManualRelease McpPolicyId NetworkId SdkStats LoginRegionId EnableRecord"),
};
const OPERATIONS = {
  CreateMcpSession: "create",
  GetSession: "get",
  GetSessionDetail: "get",
  ListSession: "list",
  RefreshSessionIdleTime: "extend",
  DeleteSessionAsync: "delete",
  ReleaseMcpSession: "delete",
};

/**
 * AgentBay has two kinds of session. By default each has a link, which takes tool calls too, and its `screenshot` tool
 * gives the image. With the option `link: false` there is only `system_screenshot`, which gives an address.
 */
export class AgentBay extends StandIn {
  name = "agentbay";
  apiKey = `akm-${randomUUID()}`;
  env = { AGENTBAY_API_KEY: this.apiKey };
  hasLinks = this.options.link ?? true;

  routes = [
    ["POST /", operationOfAction, this.act],
    ["POST /link/:id/callTool", ({ body }) => operationOfTool(/"tool": ?"(\w+)"/.exec(body)?.[1]), this.callByLink],
    ["GET /screenshots/:id", "other", this.downloadScreenshot],
  ];

  actions = {
    CreateMcpSession: (form) => this.create(form),
    GetSession: (form) => this.describe(this.named(form.SessionId)),
    // Unlike the others, this action has its session in the query.
    GetSessionDetail: (_, { query }) => ({ Status: "RUNNING", ImageId: this.named(query.SessionId).imageId }),
    ListSession: (form) => this.list(form),
    RefreshSessionIdleTime: (form) => refresh(this.named(form.SessionId)),
    DeleteSessionAsync: (form) => this.kill(this.named(form.SessionId).id),
    ReleaseMcpSession: (form) => this.kill(this.named(form.SessionId).id),
    ListMcpTools: (form) => this.toolList(form.ImageId ?? "linux_latest"),
    CallMcpTool: (form) => this.callByAction(form),
    InitBrowser: (form) => this.initBrowser(this.named(form.SessionId)),
    GetCdpLink: (form) => this.cdpLink(this.named(form.SessionId)),
  };

  authenticate(call) {
    if (call.path === "/") ensureKey(/^Bearer (.*)/.exec(formOf(call).Authorization)?.[1], this.apiKey);
  }

  errorBody({ status, message, code = CODES[status] ?? "InternalError" }) {
    return { RequestId: randomUUID(), Success: false, HttpStatusCode: status, Code: code, Message: message };
  }

  /** Alibaba Cloud's gateway counts in milliseconds. */
  throttleHeaders(seconds) {
    return { "x-acs-retry-after": seconds * 1000 };
  }

  async act(call) {
    const { headers, query } = call;
    ensure(headers["content-type"]?.startsWith("application/x-www-form-urlencoded"), 400, "The body must be a form");
    ensure(query.Version === VERSION, 400, "Version is not valid", "InvalidVersion");
    ensure(Object.hasOwn(this.actions, actionOf(call)), 404, "Specified api is not found", "InvalidAction.NotFound");
    const Data = await this.actions[actionOf(call)](formOf(call), call);
    call.reply(200, { RequestId: randomUUID(), Success: true, HttpStatusCode: 200, Code: "ok", Data });
  }

  /** A missing session is a 400, not a 404. */
  named(id) {
    ensure(this.find(id), 400, `Session ${id} not found`, "InvalidMcpSession.NotFound");
    return this.find(id);
  }

  async create(form) {
    const { Authorization, ...request } = shaped(form, NEW_SESSION);
    const { ImageId: imageId = "linux_latest", Labels = "{}" } = request;
    const extras = { imageId, labels: parseJson(Labels), token: randomId(), actions: [], ...lifetimeOf(request) };
    const sandbox = await this.createSandbox({ id: `session-${randomId()}`, request, shape: SHAPE, ...extras });
    refresh(sandbox);
    return this.describe(sandbox);
  }

  describe({ id, imageId, token }) {
    const link = this.hasLinks && { LinkUrl: `${this.url}/link/${id}`, Token: token };
    return { SessionId: id, Success: true, Status: "RUNNING", ToolList: this.toolList(imageId), ...link };
  }

  list({ Labels = "{}" }) {
    const found = this.sandboxes().filter(({ labels }) => hasLabels(labels, parseJson(Labels)));
    return found.map(({ id, imageId }) => ({ SessionId: id, SessionStatus: "RUNNING", ImageId: imageId }));
  }

  toolsOf(imageId) {
    ensure(Object.hasOwn(IMAGES, imageId), 400, `Image ${imageId} not found`);
    const { tools, screen } = IMAGES[imageId];
    if (!screen) return tools;
    if (!this.hasLinks) return { ...tools, system_screenshot: [{}, ({ id }) => `${this.url}/screenshots/${id}`] };
    const { width, height } = screen;
    const image = () => ({
      type: "image",
      mime_type: "image/png",
      width,
      height,
      data: screenshotOf(screen).toString("base64"),
    });
    return { ...tools, screenshot: [{ format: ["png"] }, image] };
  }

  toolList(imageId) {
    return JSON.stringify(Object.keys(this.toolsOf(imageId)).map((name) => ({ name, server: "stand-in" })));
  }

  callByAction({ SessionId, Name, Args = "{}" }) {
    ensure(Buffer.byteLength(Args) <= LONGEST_ARGS, 400, "The message is larger than 63 KB");
    return this.callTool(this.named(SessionId), Name, parseJson(Args));
  }

  async callByLink(call, { id }) {
    const sandbox = this.named(id);
    ensureKey(call.headers["x-access-token"], sandbox.token);
    const { tool, args } = call.json({
      "tool!": "string",
      "args!": "any",
      "server!": "string",
      ...unchecked("requestId token"),
    });
    call.reply(200, { data: JSON.stringify({ result: await this.callTool(sandbox, tool, args) }) });
  }

  /** A tool's failure is a result with `isError`, in a reply that succeeds. */
  async callTool(sandbox, name, args) {
    const result = (text = "", isError = false) => ({
      content: [{ type: "text", text: typeof text === "string" ? text : JSON.stringify(text) }],
      isError,
    });
    refresh(sandbox);
    try {
      const tools = this.toolsOf(sandbox.imageId);
      ensure(Object.hasOwn(tools, name), 400, `Tool ${name} not found`);
      const [fields, run] = tools[name];
      const text = await run(sandbox, shaped(args, fields, "args"));
      if (!(name in SYSTEM)) sandbox.actions.push({ name, args });
      return result(text);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.named(sandbox.id);
      return result(error.message, true);
    }
  }

  downloadScreenshot(call, { id }) {
    call.reply(200, screenshotOf(IMAGES[this.named(id).imageId].screen), { "content-type": "image/png" });
  }

  async initBrowser(sandbox) {
    ensure(IMAGES[sandbox.imageId].hasBrowser, 400, `The image ${sandbox.imageId} has no browser`);
    sandbox.browser ??= startBrowser();
    sandbox.onDelete = () => stopBrowser(sandbox);
    return { Port: Number(new URL((await sandbox.browser).url).port) };
  }

  async cdpLink({ browser }) {
    ensure(browser, 400, "The browser is not initialized");
    return { Url: (await browser).url };
  }
}

const formOf = ({ body }) => Object.fromEntries(new URLSearchParams(String(body)));
const actionOf = ({ query }) => query.Action;

function operationOfAction(call) {
  return actionOf(call) === "CallMcpTool"
    ? operationOfTool(formOf(call).Name)
    : (OPERATIONS[actionOf(call)] ?? "other");
}

function operationOfTool(name) {
  return { shell: "exec", read_file: "read", write_file: "write" }[name] ?? "tool";
}

/** The SDK sends `Timeout` in minutes when it sends `MaxRuntime`, and in seconds when it does not. */
function lifetimeOf({ Timeout, MaxRuntime, ManualRelease }) {
  const isCount = (text = "1") => /^[1-9]\d*$/.test(text);
  ensure(isCount(Timeout) && isCount(MaxRuntime), 400, "Timeout and MaxRuntime must be positive integers");
  if (/^true$/i.test(ManualRelease)) return {};
  const idleMs = Timeout ? Timeout * (MaxRuntime ? MINUTE : 1000) : 5 * MINUTE;
  return { idleMs, deadline: Date.now() + (MaxRuntime ?? 30) * MINUTE };
}

function refresh(sandbox) {
  if (sandbox.deadline) sandbox.expireAt(Math.min(Date.now() + sandbox.idleMs, sandbox.deadline));
}

async function stopBrowser(sandbox) {
  const { browser } = sandbox;
  sandbox.browser = undefined;
  await browser?.then(
    ({ stop }) => stop(),
    () => {},
  );
}
