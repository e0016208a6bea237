// AgentBay's shell and file tools. A tool is its fields, and a function of the sandbox and the arguments.
import { collect } from "./core/output.mjs";
import { ensure } from "./core/refusal.mjs";

const PATH = { "path!": "string" };

/** A command that fails has its output inside the error's message. */
async function shell(sandbox, { command, timeout_ms: timeoutMs, cwd, envs }) {
  const child = await sandbox.start(["sh", "-c", command], { cwd, env: envs, timeoutMs: timeoutMs ?? 1000 });
  const { stdout, stderr, exitCode, timedOut, lost } = await collect(child);
  ensure(!timedOut && !lost, 500, "Command execution timed out");
  const report = JSON.stringify({ stdout, stderr, exit_code: exitCode });
  ensure(exitCode === 0, 500, report);
  return report;
}

async function readFile(sandbox, { path, offset = 0, length, format }) {
  const bytes = (await sandbox.readFile(path)).subarray(offset, length ? offset + length : undefined);
  return bytes.toString(format === "binary" ? "base64" : "utf8");
}

function writeFile(sandbox, { path, content, mode }) {
  return sandbox.writeFile(path, content, { append: mode === "append" });
}

async function fileInfo(sandbox, { path }) {
  const [{ size, isDirectory, modifiedAt, octalMode }] = await sandbox.listFiles(path, 0);
  const facts = { size, modified: modifiedAt, isDirectory, isFile: !isDirectory, permissions: octalMode };
  return Object.entries(facts)
    .map((fact) => fact.join(": "))
    .join("\n");
}

async function listDirectory(sandbox, { path }) {
  const files = await sandbox.listFiles(path);
  return files.map(({ name, isDirectory }) => `${isDirectory ? "[DIR]" : "[FILE]"} ${name}`).join("\n");
}

export const SHELL = { shell: [{ "command!": "string", timeout_ms: "integer", cwd: "string", envs: "map" }, shell] };

export const FILES = {
  read_file: [{ ...PATH, offset: "integer", length: "integer", format: ["text", "binary"] }, readFile],
  write_file: [{ ...PATH, "content!": "string", mode: ["overwrite", "append"] }, writeFile],
  get_file_info: [PATH, fileInfo],
  list_directory: [PATH, listDirectory],
  create_directory: [PATH, (sandbox, { path }) => sandbox.tool('mkdir -p -- "$1"', [path]).then(String)],
  delete_file: [PATH, (sandbox, { path }) => sandbox.tool('rm -- "$1"', [path]).then(String)],
};
