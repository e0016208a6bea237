// Installs the built package in a scratch application, where it finds its peers as it would in a user's.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, scratchFolder } from "../support.mjs";

// No framework may report to its maker. They read these as they load, so a test imports this file first.
Object.assign(process.env, {
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
  MASTRA_TELEMETRY_DISABLED: "1",
  DO_NOT_TRACK: "1",
});

export const SECRET = "hunter2-secret";
/** Node.js resolves a module's imports from its real path, so code is copied. These are large, and import nothing. */
const LINKED = ["tenantbox.node", "guests"];

export function installApp({ hasFrameworks = true } = {}) {
  const parent = scratchFolder();
  if (hasFrameworks) symlinkSync(join(ROOT, "tests/frameworks/node_modules"), join(parent, "node_modules"), "junction");
  const folder = join(parent, "app");
  const installed = join(folder, "node_modules/tenantbox");
  mkdirSync(installed, { recursive: true });
  const { files } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const name of ["package.json", ...files].filter((name) => existsSync(join(ROOT, name)))) {
    if (LINKED.includes(name) && process.platform !== "win32") symlinkSync(join(ROOT, name), join(installed, name));
    else cpSync(join(ROOT, name), join(installed, name), { recursive: true });
  }
  const loader = join(folder, "load.mjs");
  writeFileSync(loader, "export default (name) => import(name);");
  const load = async (name) => (await import(pathToFileURL(loader))).default(name);
  return { folder, import: load, require: createRequire(loader), open: (t, options) => open(load, t, options) };
}

async function open(load, t, options) {
  const { createTenantHome } = await load("tenantbox");
  const home = await createTenantHome({
    tenantId: "test",
    volumePath: ":memory:",
    ...options,
    sandbox: { secrets: [SECRET], ...options?.sandbox },
  });
  t.after(() => home.close());
  return { home, session: await home.openSession("main") };
}

/** A script that aborts `signal` once it runs, and then waits to be stopped. */
export function abortingScript() {
  const controller = new AbortController();
  const sandbox = { customCommands: [{ name: "halt", execute: () => controller.abort() }] };
  return { command: "halt; sleep 600", sandbox, signal: controller.signal };
}

/** The exit code of the session's first script, once that has ended. */
export async function firstExitCode({ home, session }) {
  await session.bash("true");
  return (await home.audit.list({ kind: "bash" }))[0].exitCode;
}

/** What every adapter's model does, with a tool of each toolset and one of the host's, and what it must get back. */
export async function scenario(app, t) {
  const { workspaceTools } = await app.import("tenantbox");
  const { session } = await app.open(t);
  const double = {
    name: "double",
    description: "Doubles a number.",
    inputSchema: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
    execute: ({ n }) => ({ doubled: n * 2 }),
  };
  const steps = [
    ["writeFile", { path: "a.txt", content: `b\n${SECRET}\n` }, { success: true }],
    ["bash", { command: "sort -r a.txt" }, { stdout: "***REDACTED***\nb\n", stderr: "", exitCode: 0 }],
    ["double", { n: 21 }, { doubled: 42 }],
    ["exec", { command: "wc -l < a.txt" }, await workspaceTools(session).exec.execute({ command: "echo 2" })],
  ];
  return {
    session,
    tools: { ...session.toolset({ addTools: [double] }), ...workspaceTools(session) },
    calls: steps.map(([name, input]) => [name, input]),
    results: steps.map(([, , result]) => result),
  };
}

export const IMAGE = { mediaType: "image/png", data: "iVBORw0KGgo=" };
export const IMAGE_URL = "data:image/png;base64,iVBORw0KGgo=";
export const BESIDE_IMAGE = '{"path":"a.png"}';

/** The session's tools, and `look`, whose result has the form of a screenshot's. */
export async function seeingTools(app, t) {
  const { session } = await app.open(t);
  const execute = () => ({ path: "a.png", image: IMAGE });
  return session.toolset({ addTools: { look: { description: "Looks.", inputSchema: { type: "object" }, execute } } });
}

/** A toolset whose one tool must not run unasked. */
export function askingTools(session) {
  const pay = { description: "Pays.", inputSchema: { type: "object" }, needsApproval: true, execute: () => "paid" };
  return session.toolset({ addTools: { pay }, disableTools: Object.keys(session.tools) });
}

/** Writes `files` into the application, and gives what a strict TypeScript has against them. */
export function typeErrors(app, files, options) {
  for (const [name, source] of Object.entries(files)) writeFileSync(join(app.folder, name), source);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    target: "es2022",
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
    ...options,
  };
  writeFileSync(join(app.folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: Object.keys(files) }));
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc], { cwd: app.folder, encoding: "utf8" });
  return status === 0 ? "" : `tsc exited with ${status}:\n${stdout}${stderr}`;
}
