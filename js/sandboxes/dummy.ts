// The `dummy` sandbox, for an application's tests: it runs nothing, and records what it was asked to do.
import type { BashResult, DummyCall, Session } from "../../index.js";
import { SandboxError } from "../error.js";
import { createTools, settingOf } from "../tools.js";
import type { Kind } from "./kind.js";

const ranNothing = (): BashResult => ({
  stdout: "",
  stderr: "",
  exitCode: 0,
  durationMs: 0,
  truncated: false,
  timedOut: false,
  changes: [],
});

function noAttachments(): never {
  throw new SandboxError("UNSUPPORTED", "The dummy sandbox has no files to exchange. Use the base type.");
}

const ANSWERS = {
  bash: ranNothing,
  runCode: ranNothing,
  cwd: () => "/workspace",
  readFile: () => "",
  readFileBytes: () => Buffer.alloc(0),
  writeFile: () => undefined,
  editFile: () => undefined,
  listFiles: () => [],
  uploadAttachment: noAttachments,
  downloadAttachment: noAttachments,
};

export const dummy: Kind = {
  // Whatever the other types run on, this one must work with no provider at hand.
  sandbox: ({ secrets, limits }) => ({ secrets, limits }),
  create({ session }) {
    const calls: DummyCall[] = [];
    const recorders = Object.entries(ANSWERS).map(([method, answer]) => [
      method,
      async (...args: unknown[]) => {
        calls.push({ method, args });
        return answer();
      },
    ]);
    const methods: Session = Object.fromEntries(recorders);
    return { members: { ...methods, calls }, tools: createTools(methods, settingOf(session)) };
  },
};
