// Copies a program of our own into the sandbox, the first time that it is missed there.
import type { BashResult, Session } from "../../../index.js";
import { runScript } from "./script.js";

/** Unpacks `sources` from stdin into `$folder`. */
const INSTALL = `while read -r name content; do
  mkdir -p "$(dirname "$folder/$name")" && printf %s "$content" | base64 -d > "$folder/$name" || exit
done
: > "$folder/installed"`;

interface Program {
  /** Sets `$folder`. */
  prelude: string;
  /** A line for each file: its path, and its content in base64. */
  sources: string;
  /** The exit code with which its script says that there is no `$folder/installed`. */
  notInstalled: number;
}

/** Calls `run` a second time if `program` had to be installed. */
export async function runInstalled(
  session: Session,
  program: Program,
  run: () => Promise<BashResult>,
  signal: AbortSignal | undefined,
): Promise<BashResult> {
  const first = await run();
  if (first.exitCode !== program.notInstalled) return first;
  const installed = await runScript(session, `${program.prelude}\n${INSTALL}`, { stdin: program.sources, signal });
  return installed.exitCode === 0 ? run() : installed;
}
