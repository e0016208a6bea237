// A session on a service, behind the interface of the addon's own.
import type { BashOptions, BashResult } from "../../index.js";
import type { FileMethod, SessionHandle } from "../native.js";
import { settle } from "../requests.js";
import { Abandoned, Call } from "./call.js";
import type { Ask } from "./client.js";
import { RunningCall } from "./control.js";
import { rawFileAsk } from "./files.js";
import { Gate } from "./gate.js";
import { inTurn } from "./lanes.js";
import type { HomeLease } from "./lease.js";
import { bodyOf } from "./values.js";

/** What a session needs of its home. */
export interface Parent {
  lease: HomeLease;
  gate: Gate;
  tenantPath: string;
  /** Whether a script may call back, to a custom command or to `approve`. */
  callsBack: boolean;
}

export class RemoteSession implements SessionHandle {
  readonly #gate = new Gate("This session is closed. Call openSession again.");
  /** Every handle on the session in this process has the same. */
  readonly #lane: string;

  constructor(
    private readonly home: Parent,
    private readonly path: string,
    private readonly letGo: () => Promise<void>,
  ) {
    this.#lane = home.lease.client.endpoint.address + path;
  }

  bash(request: number, command: unknown, options: unknown, isAborted: boolean, streamsInput: boolean): void {
    const { lease, tenantPath, callsBack } = this.home;
    const { onOutput, onOutputBytes } = (options ?? {}) as BashOptions;
    const body = bodyOf({ command, options, streamsInput: streamsInput || undefined });
    const call = new RunningCall(request, lease.client, tenantPath);
    const onEvent = callsBack || streamsInput || onOutput || onOutputBytes ? call.hear : undefined;
    const send = () => {
      call.markSent();
      // Aborted before its turn, it only leaves its record, and so needs no turn.
      const sent = call.isAborted ? JSON.stringify({ ...JSON.parse(body), aborted: true }) : body;
      return lease.send({ method: "POST", path: `${this.path}/exec`, body: sent, onEvent }, call).catch(asAborted);
    };
    if (isAborted) call.abort();
    call.run(() => this.#admit(call, () => inTurn(this.#lane, send, call)));
  }

  files(request: number, method: FileMethod, path: unknown, second: unknown): void {
    this.#ask(request, rawFileAsk(this.path, method, path, second));
  }

  cwd(request: number): void {
    this.#ask(request, { method: "GET", path: `${this.path}/cwd`, isRepeatable: true });
  }

  recordTool(request: number, name: string, input: string): void {
    this.#ask(request, { method: "POST", path: `${this.path}/tool-records`, body: bodyOf({ name, input }) });
  }

  callProviderTool(request: number, name: string, input: string): void {
    this.#ask(request, { method: "POST", path: `${this.path}/provider-tools`, body: bodyOf({ name, input }) });
  }

  close(request: number): void {
    settle(request, this.#gate.shut(this.letGo));
  }

  #ask(request: number, ask: Ask): void {
    const call = new Call();
    const send = () => this.home.lease.send(ask, call);
    settle(
      request,
      this.#admit(call, () => inTurn(this.#lane, send)),
    );
  }

  #admit<T>(call: Call, work: () => Promise<T>): Promise<T> {
    return this.home.gate.pass(call, () => this.#gate.pass(call, work));
  }
}

/** A script that was aborted while the service was away or busy ends as any other that never began. */
function asAborted(thrown: unknown): BashResult {
  if (!(thrown instanceof Abandoned)) throw thrown;
  const stderr = "tenantbox: aborted\n";
  return { stdout: "", stderr, exitCode: 130, durationMs: 0, truncated: false, timedOut: false, changes: [] };
}
