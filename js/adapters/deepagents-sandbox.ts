// A session as a backend of deepagents.
import type { BaseSandbox } from "deepagents";
import type { Session } from "../../index.js";
import { SandboxError } from "../error.js";
import { WORKSPACE } from "../shell.js";
import { shellSettingOf } from "../tools.js";

/** The base class builds its file tools on execute, uploadFiles and downloadFiles. */
export function sandboxOn(Base: typeof BaseSandbox, session: Session): object {
  const { tenantId } = shellSettingOf(session);

  class Sandbox extends Base {
    readonly id = `${tenantId}/${session.id}`;

    async execute(command: string) {
      const { stdout, stderr, exitCode, truncated } = await session.bash(command, { cwd: WORKSPACE });
      const separator = stdout && stderr && !stdout.endsWith("\n") ? "\n" : "";
      return { output: stdout + separator + stderr, exitCode, truncated };
    }

    uploadFiles(files: [string, Uint8Array][]) {
      return Promise.all(files.map(([path, content]) => upload(session, path, content)));
    }

    downloadFiles(paths: string[]) {
      return Promise.all(paths.map((path) => download(session, path)));
    }

    override ls(path: string) {
      return super.ls(relocate(path));
    }

    override read(path: string, ...rest: unknown[]) {
      return super.read(relocate(path), ...rest);
    }

    override grep(pattern: string, path?: string | null, ...rest: unknown[]) {
      return super.grep(pattern, relocate(path ?? "/"), ...rest);
    }

    override glob(pattern: string, path?: string | null) {
      return super.glob(pattern, relocate(path ?? "/"));
    }
  }
  return new Sandbox();
}

/** deepagents puts long results and old messages aside in folders at the root, which is not writable. */
function relocate(path: string): string {
  return path.replace(/^\/(large_tool_results|conversation_history)(?=\/|$)/, "/tmp$&");
}

async function upload(session: Session, path: string, content: Uint8Array) {
  return { path, error: await session.writeFile(relocate(path), content).then(() => null, fileError) };
}

async function download(session: Session, path: string) {
  try {
    return { path, content: await session.readFileBytes(relocate(path)), error: null };
  } catch (thrown) {
    return { path, content: null, error: fileError(thrown) };
  }
}

/** deepagents has only these four, so a guardrail and a limit both count as a denial. */
function fileError(thrown: unknown): "file_not_found" | "is_directory" | "invalid_path" | "permission_denied" {
  if (!(thrown instanceof SandboxError) || thrown.code === "CLOSED") throw thrown;
  if (thrown.code === "NOT_FOUND") return "file_not_found";
  if (thrown.code !== "INVALID_ARGUMENT") return "permission_denied";
  return /is a (directory|folder)/i.test(thrown.message) ? "is_directory" : "invalid_path";
}
