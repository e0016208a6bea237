// The shell with no terminal: no prompt, and each command runs as soon as its last line has come.
import { SandboxError } from "../../index.js";
import { linesOfStdin, MOST_LINE_BYTES } from "../input.js";
import { interrupted } from "../interruption.js";
import { formatBytes } from "../output.js";
import type { Interpreter } from "./interpreter.js";

export async function readFromPipe(interpreter: Interpreter): Promise<void> {
  for await (const line of linesOfStdin()) {
    if (line === undefined) {
      throw new SandboxError(
        "TOO_LARGE",
        `A line has more than ${formatBytes(MOST_LINE_BYTES)}. Import data as a file.`,
      );
    }
    await interpreter.add(line, interrupted);
    if (interpreter.hasExited) return;
  }
  await interpreter.flush(interrupted);
}
