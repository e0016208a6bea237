// A script as the AI SDK's sandbox slot sees a process.
import type { BashOptions, Session } from "../../index.js";
import type { AiSdkSandbox, ProcessOptions } from "../../types/adapters/ai-sdk.js";
import { SandboxError } from "../error.js";
import { WORKSPACE } from "../shell.js";
import { anySignal } from "../signal.js";
import { settingOf, stderrWithNotice } from "../tools.js";

export type SpawnOptions = ProcessOptions & { stdin?: boolean };

export async function run(session: Session, options: Parameters<AiSdkSandbox["run"]>[0]) {
  const { maxOutputLength: most } = options;
  const result = await runScript(session, options);
  const { exitCode, stdout } = result;
  const stderr = stderrWithNotice(result, settingOf(session));
  if (most === undefined) return { exitCode, stdout, stderr };
  const lengths = { stdoutLength: stdout.length, stderrLength: stderr.length };
  return { exitCode, stdout: stdout.slice(0, most), stderr: stderr.slice(0, most), ...lengths };
}

export async function spawn(session: Session, options: SpawnOptions) {
  if (options.stdin) {
    throw new SandboxError("UNSUPPORTED", "A script's stdin cannot be left open. Write a file, and redirect from it.");
  }
  options.abortSignal?.throwIfAborted();
  const killer = new AbortController();
  const pipes = { stdout: pipe(), stderr: pipe() };
  const ended = runScript(session, options, {
    signal: anySignal(killer.signal, options.abortSignal),
    onOutput: ({ stream, text }) => pipes[stream].write(text),
  });
  const closePipes = () => {
    pipes.stdout.close();
    pipes.stderr.close();
  };
  // A failure is for `wait` to report, if it is ever called.
  const closed = ended.then(closePipes, closePipes);
  return {
    stdout: pipes.stdout.stream,
    stderr: pipes.stderr.stream,
    wait: async () => ({ exitCode: (await ended).exitCode }),
    kill() {
      killer.abort();
      return closed;
    },
  };
}

async function runScript(session: Session, options: ProcessOptions, more?: BashOptions) {
  const { command, workingDirectory = WORKSPACE, env, abortSignal } = options;
  const result = await session.bash(command, { cwd: workingDirectory, env, signal: abortSignal, ...more });
  abortSignal?.throwIfAborted();
  return result;
}

/** Its reader may cancel it while the script goes on. `outputBytes` bounds what it holds. */
function pipe() {
  let open: ReadableStreamDefaultController<Uint8Array> | undefined;
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      open = controller;
    },
    cancel() {
      open = undefined;
    },
  });
  return { stream, write: (text: string) => open?.enqueue(new TextEncoder().encode(text)), close: () => open?.close() };
}
