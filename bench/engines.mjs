// tenantbox and its peers behind one interface. tenantbox runs as users get it, with its volume on disk and its audit,
// guardrails and redaction on. The peers run in memory, with their limits lifted.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

const PLENTY = 1e9;

/**
 * Each loads its engine from the folder `peers`, and gives `open({ folder, id, greet })`. That starts a sandbox on the
 * files that `store` left in `folder`, with `greet` as a custom command, and gives a function from script to stdout.
 */
export const ENGINES = {
  async tenantbox() {
    const { createTenantHome, defineCommand } = await import("../dist/index.js");
    return async ({ folder, id = "stored", greet }) => {
      const customCommands = greet ? [defineCommand("greet", async () => ({ stdout: greet() }))] : [];
      const sandbox = { secrets: ["made-up-key-0123456789"], customCommands, limits: { timeoutMs: PLENTY } };
      const session = await (await createTenantHome({ tenantId: id, dataDir: folder, sandbox })).openSession("bench");
      return async (script) => (await session.bash(script)).stdout;
    };
  },

  /** A binding of the bashkit crate is used if `peers` has one, since the npm package lags behind it. */
  async bashkit(peers) {
    const crate = join(peers, "bashkit.node");
    const Peer = existsSync(crate) && createRequire(crate)(crate).Peer;
    const { Bash } = await import("@everruns/bashkit");
    return async ({ folder, id, greet }) => {
      const files = readFiles(folder, id);
      if (Peer && !greet) {
        const peer = new Peer(files, {});
        return async (script) => (await peer.exec(script)).stdout;
      }
      const limits = { maxCommands: PLENTY, maxLoopIterations: PLENTY, maxTotalLoopIterations: PLENTY };
      const bash = new Bash({ files, cwd: "/workspace", ...limits, customBuiltins: greet ? { greet } : {} });
      return async (script) => (await bash.execute(script)).stdout;
    };
  },

  async "just-bash"(peers) {
    const { Bash, defineCommand } = await import(pathToFileURL(createRequire(`${peers}/`).resolve("just-bash")));
    const names = ["CommandCount", "LoopIterations", "AwkIterations", "SedIterations", "JqIterations", "WorkUnits"];
    const executionLimits = Object.fromEntries(names.map((name) => [`max${name}`, PLENTY]));
    return async ({ folder, id, greet }) => {
      const answer = async () => ({ stdout: greet(), stderr: "", exitCode: 0 });
      const customCommands = greet ? [defineCommand("greet", answer)] : [];
      const files = readFiles(folder, id);
      const bash = new Bash({ files, cwd: "/workspace", defenseInDepth: false, executionLimits, customCommands });
      return async (script) => (await bash.exec(script)).stdout;
    };
  },

  async "GNU bash"() {
    return async ({ folder, id = "stored" }) => {
      const options = { cwd: join(folder, id), env: { PATH: process.env.PATH, LC_ALL: "C.UTF-8" } };
      mkdirSync(options.cwd, { recursive: true });
      // With a socket for its stdin, as Node.js gives it, bash would read ~/.bashrc.
      return async (script) => (await promisify(execFile)("bash", ["--norc", "-c", script], options)).stdout;
    };
  },
};

/** Puts `files` in `folder` twice: as a volume, and as plain files for the peers to load. */
export async function store(folder, files) {
  const { createTenantHome } = await import("../dist/index.js");
  await (await createTenantHome({ tenantId: "stored", dataDir: folder, workspaceFiles: files })).close();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, "stored", path)), { recursive: true });
    writeFileSync(join(folder, "stored", path), content);
  }
}

export function filesUnder(folder) {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

function readFiles(folder, id = "stored") {
  const top = join(folder, id);
  const files = filesUnder(top).map((path) => [`/workspace/${relative(top, path)}`, readFileSync(path, "utf8")]);
  return { "/workspace/.keep": "", ...Object.fromEntries(files) };
}
