// Gathers lines until they are a whole command, and runs each command as one call.
import type { BashResult, Session, TenantHome } from "../../../index.js";
import { createTenantHome } from "../../index.js";
import { runScript } from "../script.js";

/** What bash says of a script that more lines could mend. */
const WANTS_MORE = /unexpected end of file|unexpected EOF|delimited by end-of-file/;
const OPEN_HERE_DOCUMENT = /delimited by end-of-file \(wanted `(.*)'\)/;
const CONTINUED_LINE = /(?<!\\)(\\\\)*\\$/;
/** `exit` ends only a call, which cannot be told from one that ran to its end. So it is looked for in the text. */
const ENDS_IN_EXIT = /(^|;)\s*exit(\s+([^\s;&|()'"]+|"[^"]*"))?\s*;?\s*(\s#.*)?$/;
/** A call starts with `$?` at 0, so a command that reads it is told the last status first. */
const STATUS_PREFIX = /^\(exit \d+\); /;

export class Interpreter {
  /** Of the last command. */
  status = 0;
  hasExited = false;
  #lines: string[] = [];
  /** The delimiter of the here-document that the lines end in. */
  #awaited: string | undefined;

  private constructor(
    readonly session: Session,
    private readonly json: boolean,
    /** The sandbox's own parser judges the lines, in a home whose audit is not the tenant's. */
    private readonly parser: { home: TenantHome; session: Session },
  ) {}

  static async open(session: Session, json: boolean): Promise<Interpreter> {
    const home = await createTenantHome({ tenantId: "parser", volumePath: ":memory:", audit: { keepRecords: 10 } });
    return new Interpreter(session, json, { home, session: await home.openSession("parser") });
  }

  get isInCommand(): boolean {
    return this.#lines.length > 0;
  }

  /** Runs the command if this line completes it. */
  async add(line: string, signal: AbortSignal): Promise<BashResult | undefined> {
    if (!this.isInCommand && /^\s*(#|$)/.test(line)) return undefined;
    this.#lines.push(line);
    return (await this.#isComplete(line)) ? this.flush(signal) : undefined;
  }

  /** Runs what there is, whole or not. */
  async flush(signal: AbortSignal): Promise<BashResult | undefined> {
    if (!this.isInCommand) return undefined;
    const command = this.#lines.join("\n");
    const exits = ENDS_IN_EXIT.test(this.#lines.at(-1) ?? "");
    this.discard();
    const readsStatus = this.status !== 0 && (exits || /\$\{?\?/.test(command));
    const script = readsStatus ? `(exit ${this.status}); ${command}` : command;
    const result = await runScript(this.session, script, { json: this.json, signal });
    this.status = result.exitCode;
    this.hasExited = exits && !signal.aborted;
    return result;
  }

  discard(): void {
    [this.#lines, this.#awaited] = [[], undefined];
  }

  close(): Promise<void> {
    return this.parser.home.close();
  }

  async #isComplete(lastLine: string): Promise<boolean> {
    // Parsing again for each line of a long document would take quadratic time.
    if (this.#awaited !== undefined && !lastLine.includes(this.#awaited)) return false;
    const stdin = `${this.#lines.join("\n")}\n`;
    const { stderr } = await this.parser.session.bash("bash -O extglob -n", { stdin });
    this.#awaited = OPEN_HERE_DOCUMENT.exec(stderr)?.[1];
    return !WANTS_MORE.test(stderr) && !CONTINUED_LINE.test(lastLine);
  }
}

/** The command that a script in the audit was made from. */
export function asTyped(script: string): string {
  return script.replace(STATUS_PREFIX, "");
}
