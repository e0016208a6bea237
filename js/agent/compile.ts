// Writes an agent as a module, so that a bundler carries it along.
import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import type { LoadedAgent, Skill } from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions } from "../options.js";
import { hostFileError, hostPath, loadAgent } from "./load.js";

const HEADER = "// Written by tenantbox's compileAgent. Edit the agent's folder, and compile it again.\n";
const EXTENSIONS = [".ts", ".mts", ".js", ".mjs", ".cjs"];

const esModule = (value: string) => `export const agent = ${value};\nexport default agent;\n`;
/** The named export is not enumerable, so that the module itself is a valid agent. */
const commonJs = (value: string) => `const agent = ${value};
module.exports = agent;
Object.defineProperty(module.exports, "agent", { value: agent });
`;

export async function compileAgent(options: { dir: string | URL; outFile: string | URL }): Promise<LoadedAgent> {
  checkOptions("compileAgent", options, ["dir", "outFile"]);
  const outFile = hostPath("outFile", options?.outFile);
  const extension = extname(outFile);
  if (!EXTENSIONS.includes(extension)) throw invalid(`outFile must end in one of: ${EXTENSIONS.join(", ")}.`);
  const agent = await loadAgent(options.dir);
  try {
    const isCommonJs = extension === ".cjs" || (extension === ".js" && !(await isInEsPackage(dirname(outFile))));
    await replace(outFile, HEADER + (isCommonJs ? commonJs : esModule)(agentSource(agent)));
  } catch (cause) {
    throw hostFileError(`Could not write ${outFile}`, cause);
  }
  return agent;
}

function agentSource({ skills, ...documents }: LoadedAgent): string {
  const fields = Object.entries(documents).map(([name, text]) => `  ${name}: ${JSON.stringify(text)},`);
  return ["{", ...fields, "  skills: [", ...skills.flatMap(skillLines), "  ],", "}"].join("\n");
}

function skillLines({ name, files }: Skill): string[] {
  // Entries, since a file named __proto__ cannot be a plain key, and since all skills then have one type.
  const entries = Object.entries(files).map(
    ([path, content]) => `[${JSON.stringify(path)}, ${contentSource(content)}]`,
  );
  return [
    "    {",
    `      name: ${JSON.stringify(name)},`,
    "      files: Object.fromEntries([",
    ...entries.map((entry) => `        ${entry},`),
    "      ]),",
    "    },",
  ];
}

function contentSource(content: string | Uint8Array): string {
  if (typeof content === "string") return JSON.stringify(content);
  return `Buffer.from("${Buffer.from(content).toString("base64")}", "base64")`;
}

/** Node.js reads a .js file as the nearest package.json says. */
async function isInEsPackage(folder: string): Promise<boolean> {
  const manifest = await readFile(join(folder, "package.json"), "utf8").catch(() => undefined);
  if (manifest !== undefined) return JSON.parse(manifest.trimStart()).type === "module";
  return dirname(folder) !== folder && isInEsPackage(dirname(folder));
}

/** A file watcher sees no half-written module, and no change when there is none. */
async function replace(path: string, source: string): Promise<void> {
  if ((await readFile(path, "utf8").catch(() => undefined)) === source) return;
  await mkdir(dirname(path), { recursive: true });
  const partial = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(partial, source);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
