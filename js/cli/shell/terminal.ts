// The shell on a terminal: a prompt, line editing, history, completion and Ctrl-C.
import { type CompleterResult, createInterface, type Interface } from "node:readline";
import type { Audit, BashResult, Session } from "../../../index.js";
import { SandboxError } from "../../index.js";
import { interrupted, whenInterrupted } from "../interruption.js";
import { visible, warn } from "../output.js";
import { asTyped, type Interpreter } from "./interpreter.js";

const HISTORY_LINES = 500;
const STATUS_AFTER_CTRL_C = 130;

/** The audit is the history, newest first. The line editor can show only what is one plain line. */
export async function recallHistory(audit: Audit, sessionId: string): Promise<string[]> {
  const records = await audit.list({ sessionId, kind: "bash", order: "newest", limit: HISTORY_LINES });
  return [...new Set(records.map(({ subject }) => asTyped(subject)).filter((line) => visible(line) === line))];
}

export async function readFromTerminal(interpreter: Interpreter, tenantId: string, history: string[]): Promise<void> {
  const editor = createInterface({
    input: process.stdin,
    output: process.stderr,
    history,
    historySize: HISTORY_LINES,
    completer(line: string, answer: (error: null, result: CompleterResult) => void) {
      // In a here-document a tab is text.
      if (/^\s*$/.test(line) && interpreter.isInCommand) answer(null, [["\t"], ""]);
      else completePath(interpreter.session, line).then((result) => answer(null, result));
    },
  });
  whenInterrupted(() => editor.close());
  try {
    await new Terminal(editor, interpreter, tenantId).converse();
  } finally {
    editor.close();
  }
  interrupted.throwIfAborted();
}

class Terminal {
  /** Lines that were typed or pasted while a command ran. */
  #typedAhead: string[] = [];
  #isClosed = false;
  #wake = () => {};
  #running: AbortController | undefined;

  constructor(
    private readonly editor: Interface,
    private readonly interpreter: Interpreter,
    private readonly tenantId: string,
  ) {
    editor.on("line", (line) => {
      this.#typedAhead.push(line);
      editor.setPrompt("");
      this.#wake();
    });
    editor.on("close", () => {
      this.#isClosed = true;
      this.#wake();
    });
    editor.on("SIGINT", () => this.#cancel());
    // After Ctrl-Z and `fg`, the editor is left paused.
    editor.on("SIGCONT", () => editor.prompt(true));
    whenInterrupted(() => this.#running?.abort());
  }

  async converse(): Promise<void> {
    while (!this.interpreter.hasExited && !interrupted.aborted) {
      const line = this.#typedAhead.shift();
      if (line !== undefined) await this.#run((signal) => this.interpreter.add(line, signal));
      else if (!this.#isClosed) await this.#prompt();
      else {
        process.stderr.write("\n");
        return this.#run((signal) => this.interpreter.flush(signal));
      }
    }
  }

  /** Returns when something has happened. */
  async #prompt(): Promise<void> {
    const place = visible(`${this.tenantId}:${await this.interpreter.session.cwd()}`);
    if (this.#isClosed || this.#typedAhead.length > 0) return;
    this.editor.setPrompt(this.interpreter.isInCommand ? "> " : `${place}$ `);
    this.editor.prompt(true);
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }

  async #run(step: (signal: AbortSignal) => Promise<BashResult | undefined>): Promise<void> {
    this.#running = new AbortController();
    const { stdout = "", stderr = "" } = (await step(this.#running.signal).catch(carryOn)) ?? {};
    if (this.#running.signal.aborted) this.interpreter.discard();
    this.#running = undefined;
    // The prompt clears its line, and would take unfinished output with it.
    if (/[^\n]$/.test(stdout.slice(-1)) || /[^\n]$/.test(stderr.slice(-1))) process.stderr.write("\n");
  }

  #cancel(): void {
    this.#typedAhead = [];
    this.editor.write(null, { ctrl: true, name: "e" });
    process.stderr.write("^C\n");
    this.editor.setPrompt("");
    this.editor.write(null, { ctrl: true, name: "u" });
    this.interpreter.status = STATUS_AFTER_CTRL_C;
    if (this.#running) this.#running.abort();
    else this.interpreter.discard();
    this.#wake();
  }
}

/** A call that fails, as on a full disk, must leave the shell there to mend it. */
function carryOn(thrown: unknown): undefined {
  if (!(thrown instanceof SandboxError)) throw thrown;
  warn(thrown.message);
}

/** The names that the last word could be the start of. */
async function completePath(session: Session, line: string): Promise<CompleterResult> {
  const word = /(\\.|[^\s\\;&|<>()='"])*$/.exec(line)?.[0] ?? "";
  const folderEnd = word.lastIndexOf("/") + 1;
  const [folder, start] = [word.slice(0, folderEnd).replace(/\\(.)/g, "$1"), word.slice(folderEnd)];
  const list = async () => session.listFiles(folder.startsWith("/") ? folder : `${await session.cwd()}/${folder}`);
  const names = (await list().catch(() => []))
    .filter(({ name }) => visible(name) === name && (start !== "" || !name.startsWith(".")))
    .map(({ name, type }) => name.replace(/[^\p{L}\p{N}_@%+:,.-]/gu, "\\$&") + (type === "directory" ? "/" : ""));
  return [names.filter((name) => name.startsWith(start)), start];
}
