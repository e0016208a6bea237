// Talks back to the calls that run on a service: aborts them, feeds their stdin, and serves their custom commands.
import { messageOf, SandboxError } from "../error.js";
import type { Chunk, Invocation } from "../native.js";
import { type Control, dispatch, settle } from "../requests.js";
import type { CallEvent } from "./answers.js";
import { Call } from "./call.js";
import type { Ask, Client } from "./client.js";
import { fileAsk } from "./files.js";
import { inTurn } from "./lanes.js";
import { bodyOf, decodeBytes } from "./values.js";

/** By the number of the request that waits for them. */
const running = new Map<number, RunningCall>();
/** By a number of our own, since the service's are only unique within a call. */
const commands = new Map<number, RunningCommand>();
let commandsStarted = 0;

interface RunningCommand {
  owner: RunningCall;
  path: string;
}

/** A script or a transfer: a call that can be aborted, and that tells of its progress. */
export class RunningCall extends Call {
  /** Our number for each command that has not answered, by the service's. */
  readonly #commands = new Map<number, number>();
  /** The request that aborts it. Once this call has ended, its retries would only keep the process alive. */
  #aborting: Call | undefined;
  #failure: { thrown: unknown } | undefined;

  constructor(
    private readonly request: number,
    readonly client: Client,
    private readonly tenantPath: string,
  ) {
    super();
  }

  get path(): string {
    return `${this.tenantPath}/calls/${this.key}`;
  }

  /** Settles the request as `work` does. */
  run(work: () => Promise<unknown>): void {
    settle(this.request, this.#outcomeOf(work()));
    running.set(this.request, this);
  }

  /** From now on the service may have the call, so an abort must go there. */
  markSent(): void {
    this.onAbort = () => {
      const ask = { method: "POST", path: `${this.path}/abort`, isRepeatable: true } as const;
      this.#aborting = new Call();
      // If this cannot get through, the call's own connection is lost too, and the service ends it for that.
      this.client.send(ask, this.#aborting).catch(() => {});
    };
  }

  /** The script must not go on without something that could not be sent to it. */
  fail(thrown: unknown): void {
    this.#failure ??= { thrown };
    this.abort();
  }

  readonly hear = ({ event, data }: CallEvent): void => {
    if (event === "output") this.#tell(event, (data as Chunk[]).map(decodeChunk));
    else if (event === "input") this.#tell(event, this.request);
    else if (event === "progress") this.#tell(event, data);
    else if (event === "startCommand") this.#startCommand(...(data as [number, Invocation]));
    else if (event === "stopCommand") this.#stopCommand(data as number);
  };

  #tell(kind: Parameters<typeof dispatch>[1], payload: unknown): void {
    dispatch(this.request, kind, payload as never);
  }

  #startCommand(theirs: number, invocation: Invocation): void {
    const ours = ++commandsStarted;
    this.#commands.set(theirs, ours);
    commands.set(ours, { owner: this, path: `${this.path}/commands/${theirs}` });
    this.#tell("startCommand", [ours, invocation]);
  }

  #stopCommand(theirs: number): void {
    const ours = this.#commands.get(theirs);
    if (ours !== undefined && commands.delete(ours)) this.#tell("stopCommand", ours);
  }

  async #outcomeOf(work: Promise<unknown>): Promise<unknown> {
    try {
      const result = await work;
      if (this.#failure) throw this.#failure.thrown;
      return result;
    } finally {
      this.onAbort = undefined;
      this.#aborting?.abort();
      running.delete(this.request);
      for (const theirs of this.#commands.keys()) this.#stopCommand(theirs);
    }
  }
}

function decodeChunk({ stream, content }: Chunk): Chunk {
  return { stream, content: decodeBytes(content) };
}

export const remoteControl: Control = {
  abort: (request) => running.get(request)?.abort(),
  feedStdin(request, piece) {
    const call = running.get(request);
    call?.client.send(post(`${call.path}/stdin`, Buffer.from(piece))).catch((thrown) => call.fail(thrown));
  },
  commandFiles(request, number, method, path, second) {
    const command = commandNumbered(number);
    const ask = fileAsk(command.path, method, path, second);
    settle(
      request,
      inTurn(command, () => command.owner.client.send(ask)),
    );
  },
  commandStdin: (request, number, toEnd) => sendAlongside(request, number, "stdin", { toEnd }),
  commandExec: (request, number, command, options) => sendAlongside(request, number, "exec", { command, options }),
  commandReturned: (number, result) => finishCommand(number, bodyOf({ result })),
  commandThrew: (number, thrown) => finishCommand(number, bodyOf({ thrown })),
};

function post(path: string, body: string | Buffer): Ask {
  return { method: "POST", path, body };
}

function commandNumbered(number: number): RunningCommand {
  const command = commands.get(number);
  if (command) return command;
  throw new SandboxError("CLOSED", "The command has ended. Use ctx only until its callback returns.");
}

/** It starts after the command's earlier file methods, and holds up none: it may be waiting for a later one. */
function sendAlongside(request: number, number: number, route: string, args: Record<string, unknown>): void {
  const command = commandNumbered(number);
  const ask = post(`${command.path}/${route}`, bodyOf(args));
  const turn = inTurn(command, async () => {});
  settle(
    request,
    turn.then(() => command.owner.client.send(ask)),
  );
}

function finishCommand(number: number, body: string): void {
  const command = commands.get(number);
  if (!command) return;
  commands.delete(number);
  const { owner, path } = command;
  const send = (answer: string) => owner.client.send(post(`${path}/result`, answer));
  const onRefusal = (thrown: SandboxError) => {
    if (thrown.code === "TOO_LARGE") return send(bodyOf({ thrown: messageOf(thrown) }));
    // The script had already stopped waiting for it.
    if (thrown.code === "CLOSED") return undefined;
    throw thrown;
  };
  inTurn(command, () => send(body).catch(onRefusal)).catch((thrown) => owner.fail(thrown));
}
