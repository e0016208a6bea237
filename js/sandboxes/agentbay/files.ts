// The workspace, for what is carried out on the host and reaches files only through the session.
import { posix } from "node:path";
import type { Session } from "../../../index.js";
import { invalid, type SandboxError } from "../../error.js";
import { WORKSPACE } from "../../shell.js";

export function workspacePath(name: string): string {
  const path = posix.resolve(WORKSPACE, name);
  if (path.startsWith(`${WORKSPACE}/`)) return path;
  throw invalid(`${name} is not a path inside ${WORKSPACE}. Give one that is.`);
}

/** A path in `folder` that no file has: `name`, with a number if need be. */
export async function freePath(session: Session, folder: string, name: string): Promise<string> {
  const entries = await session.listFiles(workspacePath(folder)).catch((error: SandboxError) => {
    if (error.code !== "NOT_FOUND") throw error;
    return [];
  });
  const taken = new Set(entries.map((entry) => entry.name));
  const { name: stem, ext } = posix.parse(name);
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${stem}-${count}${ext}`;
  return workspacePath(`${folder}/${free}`);
}
