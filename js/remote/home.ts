// A home on a service, behind the interface of the addon's own.
import type { IncomingMessage } from "node:http";
import type { Attachment, SandboxOptions, TenantHomeOptions, Transfer } from "../../index.js";
import type { SandboxError } from "../error.js";
import type { Opener } from "../history.js";
import type { Description, FileMethod, HomeHandle } from "../native.js";
import { dispatch, engine, settle } from "../requests.js";
import { readBytes } from "./answers.js";
import { Call } from "./call.js";
import type { Ask, Client } from "./client.js";
import { RunningCall, remoteControl } from "./control.js";
import { fileAsk, rawFileAsk } from "./files.js";
import { Gate } from "./gate.js";
import { Holds } from "./holds.js";
import { inTurn } from "./lanes.js";
import { HomeLease, type Opened } from "./lease.js";
import { type Parent, RemoteSession } from "./session.js";
import { prepareTransfer } from "./transfer.js";
import { bodyOf, segment, sessionPath, tenantPath } from "./values.js";

const IN_MEMORY = ":memory:";

/** What a client needs of the addon, which the service cannot do for it. */
export interface RemoteEngine {
  /** Gives the fault of an id, if it has one. */
  checkId(name: string, id: unknown): string | null;
  createRedactor(secrets: string[]): { redact(text: string): string };
}

export interface Manner {
  client: Client;
  /** Which of the service's sets of options the home starts from. */
  profile?: string | undefined;
  /** The type of sandbox that the home is for. Where the service has a profile of this name, that one applies. */
  type?: string;
  /** Whether a session's state and machine outlive its last handle, until it is released. */
  keepsSessions: boolean;
}

/** What a home keeps of its options, read before the caller can change them. */
interface Plan {
  tenantPath: string;
  reopening: string | undefined;
  callsBack: boolean;
  secrets: unknown[];
}

export function remoteOpener(manner: Manner): Opener {
  return (request, given) => {
    const options = given as TenantHomeOptions;
    const plan = planOf(options, manner, options.volumePath === IN_MEMORY);
    const body = bodyOf({ options, profile: manner.profile, type: manner.type });
    const opening = manner.client.send<Opened>({ method: "POST", path: `${plan.tenantPath}/homes`, body });
    settle(
      request,
      opening.then((opened) => new RemoteHome(request, manner, plan, opened)),
    );
  };
}

function planOf(options: TenantHomeOptions, { profile, type }: Manner, isInMemory: boolean): Plan {
  const { customCommands, approve, secrets } = (options.sandbox || {}) as SandboxOptions;
  // A seed would bring back the files that have been deleted since.
  const again = { ...options, workspaceFiles: undefined };
  return {
    tenantPath: tenantPath(options.tenantId),
    reopening: isInMemory ? undefined : bodyOf({ options: again, profile, type }),
    callsBack: Boolean(customCommands?.length || approve),
    secrets: Array.isArray(secrets) ? [...secrets] : [],
  };
}

class RemoteHome implements HomeHandle, Parent {
  readonly control = remoteControl;
  readonly gate = new Gate("This home is closed. Call createTenantHome again.");
  readonly lease: HomeLease;
  readonly tenantPath: string;
  readonly callsBack: boolean;
  readonly #description: Description;
  readonly #holds: Holds;
  #redactor: { redact(text: string): string } | undefined;

  /** `openedAs` is the request under which its audit records are heard. */
  constructor(
    openedAs: number,
    private readonly manner: Manner,
    private readonly plan: Plan,
    opened: Opened,
  ) {
    const { tenantPath, reopening, callsBack } = plan;
    const onAudit = (records: unknown) => dispatch(openedAs, "audit", records as never);
    const onReopened = () => this.#holds.restore();
    this.lease = new HomeLease(manner.client, { tenantPath, reopening, onAudit, onReopened }, opened);
    this.#holds = new Holds(this.lease, manner.keepsSessions);
    this.tenantPath = tenantPath;
    this.callsBack = callsBack;
    this.#description = opened.description;
  }

  describe(): Description {
    return this.#description;
  }

  redact(text: string): string {
    this.#redactor ??= engine.createRedactor(this.plan.secrets.filter((secret) => typeof secret === "string"));
    return this.#redactor.redact(text);
  }

  openSession(request: number, id: unknown): void {
    const path = sessionPath(this.tenantPath, id);
    const call = new Call();
    const open = async () => {
      await this.#holds.take(path, call);
      return new RemoteSession(this, path, async () => (this.gate.isShut ? undefined : this.#holds.drop(path)));
    };
    settle(request, this.gate.pass(call, open));
  }

  listAudit(request: number, options: unknown): void {
    this.#query(request, "/audit/list", { options });
  }

  verifyAudit(request: number, options: unknown): void {
    this.#query(request, "/audit/verify", { options });
  }

  files(request: number, method: FileMethod, path: unknown, second: unknown): void {
    this.#ask(request, rawFileAsk("", method, path, second));
  }

  remove(request: number, path: unknown): void {
    this.#ask(request, fileAsk("", "remove", path, undefined));
  }

  usage(request: number): void {
    this.#query(request, "/usage");
  }

  putAttachment(request: number, { id, filename, mimeType, createdAt }: Attachment, content: Buffer): void {
    const query = new URLSearchParams({ filename, mimeType, createdAt: `${createdAt}` });
    this.#ask(request, { method: "PUT", path: `/attachments/${id}?${query}`, body: Buffer.from(content) });
  }

  getAttachment(request: number, id: string): void {
    const read = async (response: IncomingMessage) => {
      const content = await readBytes(response);
      return [JSON.parse(decodeURIComponent(`${response.headers["tenantbox-attachment"]}`)), content];
    };
    const orNothing = (error: SandboxError) => (error.code === "NOT_FOUND" ? undefined : Promise.reject(error));
    settle(
      request,
      this.#send({ method: "GET", path: `/attachments/${id}`, isRepeatable: true, read }).catch(orNothing),
    );
  }

  listAttachments(request: number): void {
    this.#query(request, "/attachments");
  }

  deleteAttachment(request: number, id: string): void {
    this.#ask(request, { method: "DELETE", path: `/attachments/${id}` });
  }

  snapshot(request: number, label: unknown): void {
    this.#ask(request, { method: "POST", path: "/snapshots", body: bodyOf({ label }) });
  }

  listSnapshots(request: number): void {
    this.#query(request, "/snapshots");
  }

  deleteSnapshot(request: number, id: unknown): void {
    this.#ask(request, { method: "DELETE", path: snapshotPath(id) });
  }

  restore(request: number, id: unknown): void {
    this.#ask(request, { method: "POST", path: `${snapshotPath(id)}/restore` });
  }

  diff(request: number, from: unknown, to: unknown): void {
    this.#query(request, "/diff", { from, to });
  }

  diffCall(request: number, seq: unknown, hash: unknown): void {
    this.#query(request, "/diff-call", { seq, hash });
  }

  undo(request: number, seq: unknown, hash: unknown): void {
    this.#ask(request, { method: "POST", path: "/undo", body: bodyOf({ seq, hash }) });
  }

  fork(request: number, options: unknown, place: unknown): void {
    const isInMemory = !this.plan.reopening || (place as TenantHomeOptions | undefined)?.volumePath === IN_MEMORY;
    const plan = planOf(options as TenantHomeOptions, this.manner, isInMemory);
    const body = bodyOf({ options, place, profile: this.manner.profile, type: this.manner.type });
    const forking = this.#send<Opened>({ method: "POST", path: "/fork", body });
    settle(
      request,
      forking.then((opened) => new RemoteHome(request, this.manner, plan, opened)),
    );
  }

  transfer(request: number, method: keyof Transfer, hostPath: unknown, options: unknown): void {
    const call = new RunningCall(request, this.lease.client, this.tenantPath);
    const { volumeBytes } = this.#description.limits;
    const route = { call, tenantPath: this.tenantPath, via: this.lease, volumeBytes };
    const transfer = prepareTransfer(route, method, hostPath, options);
    call.run(() => this.gate.pass(call, transfer));
  }

  close(request: number): void {
    settle(
      request,
      this.gate.shut(() => this.lease.end()),
    );
  }

  /** For what changes nothing. */
  #query(request: number, path: string, args?: Record<string, unknown>): void {
    this.#ask(request, { method: args ? "POST" : "GET", path, body: args && bodyOf(args), isRepeatable: true });
  }

  #ask(request: number, ask: Ask): void {
    settle(request, this.#send(ask));
  }

  /** The path is within the tenant's. The home's own calls run in order, as a session's do. */
  #send<T>(ask: Ask): Promise<T> {
    const call = new Call();
    const send = () => this.lease.send<T>({ ...ask, path: this.tenantPath + ask.path }, call);
    return this.gate.pass(call, () => inTurn(this, send));
  }
}

function snapshotPath(id: unknown): string {
  return `/snapshots/${segment("The snapshot's id", id)}`;
}
