// Reads an agent's folder on the host.
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { LoadedAgent, SandboxErrorCode, Skill } from "../../index.js";
import { invalid, messageOf, SandboxError } from "../error.js";
import { parseSkill } from "./front-matter.js";
import { decodeDocument, textOrBytes } from "./text.js";

/** An agent is held in memory, once for each home. */
const MOST_BYTES = 64 * 2 ** 20;
/** What tools leave behind in a folder. */
const CLUTTER = new Set([".git", ".DS_Store", "Thumbs.db", "node_modules", "__pycache__", ".venv"]);
const CODES: Record<string, SandboxErrorCode> = {
  ENOENT: "NOT_FOUND",
  EACCES: "PERMISSION_DENIED",
  EPERM: "PERMISSION_DENIED",
};

export async function loadAgent(dir: string | URL): Promise<LoadedAgent> {
  const folder = hostPath("dir", dir);
  try {
    return await new AgentFolder(await realpath(folder)).read();
  } catch (cause) {
    throw hostFileError(`Could not read the agent in ${folder}`, cause);
  }
}

export function hostPath(name: string, path: unknown): string {
  if (path instanceof URL && path.protocol === "file:") return fileURLToPath(path);
  if (typeof path !== "string" || path === "") throw invalid(`${name} must be a path, or a file: URL.`);
  return resolve(path);
}

export function hostFileError(what: string, cause: unknown): SandboxError {
  if (cause instanceof SandboxError) return cause;
  const code = CODES[(cause as NodeJS.ErrnoException).code ?? ""] ?? "INVALID_ARGUMENT";
  return new SandboxError(code, `${what}: ${messageOf(cause)}. Check the path and its permissions.`, { cause });
}

class AgentFolder {
  #bytesLeft = MOST_BYTES;

  constructor(private readonly root: string) {}

  async read(): Promise<LoadedAgent> {
    const names = await namesIn(this.root);
    const [soul, agentsMd, skills] = ["SOUL.md", "AGENTS.md", "skills"].map((name) => pathOf(name, this.root, names));
    if (names.some((name) => !name.startsWith(".")) && !(soul || agentsMd || skills)) {
      throw invalid(`${this.root} has no SOUL.md, AGENTS.md or skills folder. Name the folder that holds them.`);
    }
    return {
      ...(soul && { soul: await this.#document(soul) }),
      ...(agentsMd && { agentsMd: await this.#document(agentsMd) }),
      skills: skills ? await this.#skills(skills) : [],
    };
  }

  async #skills(parent: string): Promise<Skill[]> {
    const skills: Skill[] = [];
    for (const name of await namesIn(parent)) {
      const folder = await realpath(join(parent, name));
      if (name.startsWith(".") || !(await stat(folder)).isDirectory()) continue;
      const path = pathOf("SKILL.md", folder, await namesIn(folder));
      if (!path) continue;
      const files = Object.fromEntries(await this.#files(folder, [folder], [folder, await realpath(parent)]));
      const text = await this.#document(path);
      if (parseSkill(text).hasUnclosedFrontMatter) {
        throw invalid(`The front matter of ${path} never ends. Close it with a line of ---.`);
      }
      skills.push({ name, files: { ...files, "SKILL.md": text } });
    }
    return skills;
  }

  /** `ancestors` are the real folders from the skill's own down to `folder`. A link must lead into one of `bounds`. */
  async #files(folder: string, ancestors: string[], bounds: string[]): Promise<[string, string | Buffer][]> {
    const files: [string, string | Buffer][] = [];
    for (const name of await namesIn(folder)) {
      const path = join(folder, name);
      const target = await realpath(path);
      // Skills are often other people's, and a link in one would hand the model any file of the host.
      if (!bounds.some((bound) => (target + sep).startsWith(bound + sep))) {
        throw invalid(`${path} is a link that leads out of the skills. Put a copy there instead.`);
      }
      if (ancestors.includes(target)) throw invalid(`${path} is a link to a folder that holds it. Remove the link.`);
      if ((await stat(target)).isDirectory()) {
        for (const [below, content] of await this.#files(target, [...ancestors, target], bounds)) {
          files.push([`${name}/${below}`, content]);
        }
      } else {
        files.push([name, textOrBytes(await this.#bytes(target))]);
      }
    }
    return files;
  }

  async #document(path: string): Promise<string> {
    const text = decodeDocument(await this.#bytes(path));
    if (text === undefined) throw invalid(`${path} is not valid UTF-8. Save it as UTF-8.`);
    return text;
  }

  async #bytes(path: string): Promise<Buffer> {
    const status = await stat(path);
    if (!status.isFile()) throw invalid(`${path} must be a regular file.`);
    this.#bytesLeft -= status.size;
    if (this.#bytesLeft >= 0) return readFile(path);
    const message = `${path} takes the agent past ${MOST_BYTES / 2 ** 20} MiB. Put large files in the workspace.`;
    throw new SandboxError("TOO_LARGE", message);
  }
}

/** Sorted, so that the prompt and the compiled module are the same on every machine. */
async function namesIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).filter((name) => !CLUTTER.has(name)).sort();
}

/** A name in another case is an error, since the file would be passed over without a word. */
function pathOf(name: string, folder: string, names: string[]): string | undefined {
  if (names.includes(name)) return join(folder, name);
  const near = names.find((other) => other.toLowerCase() === name.toLowerCase());
  if (near) throw invalid(`${join(folder, near)} would not be read. Rename it to ${name}.`);
  return undefined;
}
