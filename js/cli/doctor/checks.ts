// What the doctor tries in a sandbox, in order. Each says what it found, or throws.
import { randomUUID } from "node:crypto";
import type { AgentOptions, BashOptions, Session } from "../../../index.js";
import { interrupted } from "../interruption.js";
import { plural } from "../output.js";

const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const SCRIPT = '#!/bin/sh\necho "hello, $1"\n';
const TURN_TIMEOUT_MS = 180_000;

export const CHECKS: Record<string, (session: Session) => Promise<string>> = {
  async start(session) {
    return (await outputOf(session, 'touch /tmp/doctor; echo "$(uname -sm), as $(id -un 2>&- || id -u)"')).trim();
  },

  async reuse(session) {
    expect("The mark of the first call", await outputOf(session, "ls /tmp/doctor 2>&1 || true"), "/tmp/doctor\n");
    return "the next call has the same sandbox";
  },

  async run(session) {
    const script = 'echo "$((6 * 7)) $WORD $PWD"; printf warning >&2; exit 3';
    const { stdout, stderr, exitCode } = await bash(session, script, { cwd: "/tmp", env: { WORD: "café" } });
    expect("The result", { stdout, stderr, exitCode }, { stdout: "42 café /tmp\n", stderr: "warning", exitCode: 3 });
    return "stdout, stderr, the exit code, a variable and a directory";
  },

  async timeout(session) {
    const { timedOut, exitCode } = await bash(session, "sleep 60", { timeoutMs: 1000 });
    expect("The result", { timedOut, exitCode }, { timedOut: true, exitCode: 124 });
    return "a script is stopped";
  },

  async write(session) {
    await session.writeFile("doctor/bytes.bin", ALL_BYTES);
    await session.writeFile("doctor/hello.sh", SCRIPT);
    const size = await outputOf(session, "cp doctor/bytes.bin doctor/copy.bin && wc -c < doctor/copy.bin");
    expect("The size of the file in the sandbox", Number(size), ALL_BYTES.length);
    return "the host's files reach the sandbox";
  },

  async list(session) {
    const names = (await session.listFiles("doctor")).map(({ name }) => name).sort();
    expect("The list", names, ["bytes.bin", "copy.bin", "hello.sh"]);
    return "a script's file reaches the volume";
  },

  async read(session) {
    const copy = await session.readFileBytes("doctor/copy.bin");
    expect("The copy, in hexadecimal,", copy.toString("hex"), ALL_BYTES.toString("hex"));
    return "every byte comes back as it was";
  },

  async execute(session) {
    const output = await outputOf(session, "chmod +x doctor/hello.sh && doctor/hello.sh doctor");
    expect("The output", output, "hello, doctor\n");
    return "a written script runs";
  },
};

/** The model is not shown the file's content, so only a tool can have made the copy. */
export async function checkAgent(session: Session, model: AgentOptions["model"]): Promise<string> {
  const content = `${randomUUID()}\n`;
  await session.writeFile("question.txt", content);
  const prompt = "Use the bash tool to copy question.txt to answer.txt. Then say that you are done.";
  const limits = { maxSteps: 5, signal: interrupted, abortSignal: AbortSignal.timeout(TURN_TIMEOUT_MS) };
  const { steps, text } = await session.run(prompt, { model, ...limits });
  if ((await session.readFile("answer.txt").catch(() => undefined)) !== content) {
    throw new Error(`The model did not copy the file. Choose one that calls tools. It said: ${text.slice(0, 200)}`);
  }
  return `the model copied a file, in ${plural(steps.flatMap((step) => step.toolCalls).length, "tool call")}`;
}

function bash(session: Session, script: string, options?: BashOptions) {
  return session.bash(script, { ...options, signal: interrupted });
}

async function outputOf(session: Session, script: string): Promise<string> {
  const { stdout, stderr, exitCode } = await bash(session, script);
  if (exitCode !== 0) throw new Error(`The script ended with ${exitCode}: ${stderr.trim()}`);
  return stdout;
}

function expect(what: string, actual: unknown, expected: unknown): void {
  const [is, shouldBe] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (is !== shouldBe) throw new Error(`${what} is ${is}, but should be ${shouldBe}.`);
}
