// Custom commands: defining one, and running its callback for a script.
import type { CommandContext, CommandInput, CustomCommand } from "../index.js";
import { invalid, messageOf, SandboxError } from "./error.js";
import type { Invocation } from "./native.js";
import { type Control, fileMethods, request } from "./requests.js";

export function defineCommand(
  name: string,
  execute: CustomCommand["execute"],
  options: { description?: string | undefined } = {},
): CustomCommand {
  if (typeof name !== "string" || !/^[^\s/\0=]{1,255}$/.test(name) || /^\.\.?$/.test(name)) {
    throw invalid("The command's name must be one word with no slash or equals sign.");
  }
  if (typeof execute !== "function") throw invalid(`The callback of the command ${name} must be a function.`);
  const { description, ...others } = options ?? {};
  const [unknown] = Object.keys(others);
  if (unknown) throw invalid(`Unknown option ${unknown}. Use one of: description.`);
  if (description !== undefined && typeof description !== "string") throw invalid("description must be a string.");
  return Object.freeze({ name, description, execute });
}

/** One run of a custom command. */
export class CommandRun {
  readonly #number: number;
  readonly #control: Control;
  /** Made on demand, since it costs more than the rest of a run. */
  #controller: AbortController | undefined;

  constructor(number: number, control: Control) {
    this.#number = number;
    this.#control = control;
  }

  /** Never rejects. */
  async run(command: CustomCommand, invocation: Invocation, tenantId: string, sessionId: string): Promise<void> {
    const [number, control] = [this.#number, this.#control];
    const signal = () => this.#abortController().signal;
    const context: CommandContext = {
      cwd: invocation.cwd,
      env: invocation.env,
      get signal() {
        return signal();
      },
      tenantId,
      sessionId,
      fs: fileMethods((id, method, path, second) => control.commandFiles(id, number, method, path, second)),
      exec: (script, options) => request((id) => control.commandExec(id, number, script, options)),
      stdin: new Input(number, control),
    };
    try {
      control.commandReturned(number, await command.execute(invocation.args, context));
    } catch (thrown) {
      control.commandThrew(number, messageOf(thrown));
    }
  }

  stop(): void {
    this.#abortController().abort(new SandboxError("CLOSED", "The script that ran this command was stopped."));
  }

  #abortController(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }
}

class Input implements CommandInput {
  readonly #command: number;
  readonly #control: Control;
  #lastRead: Promise<unknown> | undefined;

  constructor(command: number, control: Control) {
    this.#command = command;
    this.#control = control;
  }

  bytes(): Promise<Buffer> {
    return this.#read(true);
  }

  async text(): Promise<string> {
    return (await this.bytes()).toString();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Buffer> {
    for (let chunk = await this.#read(false); chunk.length > 0; chunk = await this.#read(false)) yield chunk;
  }

  /** One at a time, so that two reads never share out the input between them. */
  #read(toEnd: boolean): Promise<Buffer> {
    const start = () => request<Buffer>((id) => this.#control.commandStdin(id, this.#command, toEnd));
    const read = this.#lastRead?.then(start, start) ?? start();
    this.#lastRead = read;
    return read;
  }
}
