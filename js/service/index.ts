// Hands out sandboxes by user, session and type, from this process or from `tenantbox serve`.
import type { SandboxService as Declared, SandboxAddress, SandboxServiceOptions } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import { checkOptions } from "../options.js";
import { type Connection, openConnection, type Setup } from "./connection.js";
import { type Identity, identify } from "./identity.js";
import { kindOf, TYPES } from "./kinds.js";
import { checkServiceOptions } from "./options.js";
import { readPlace } from "./place.js";

export const SandboxService: typeof Declared = class SandboxService {
  readonly #setup: Setup;
  /** By the sandbox's id. */
  readonly #connections = new Map<string, Promise<Connection>>();
  /** The sandboxes that are closing or being released, by id. These never reject. */
  readonly #endings = new Map<string, Promise<unknown>>();
  #state: "new" | "started" | "stopped" = "new";

  constructor(options?: SandboxServiceOptions) {
    checkServiceOptions(options ?? {});
    this.#setup = { place: readPlace(options ?? {}), options: { ...options } };
  }

  async start(): Promise<void> {
    await this.#setup.place.prepare();
    this.#state = "started";
  }

  async stop(): Promise<void> {
    this.#state = "stopped";
    const closings = [...this.#connections.values()].map(async (opening) => (await opened(opening))?.close());
    await settleAll([...closings, ...this.#endings.values()]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async health(): Promise<boolean> {
    if (this.#state !== "started") return false;
    return this.#setup.place.probe().then(
      () => true,
      () => false,
    );
  }

  /** The declaration works out `Sandboxes` from `types`. */
  async connect<Sandboxes>(options: SandboxAddress & { types?: readonly string[] | undefined }): Promise<Sandboxes> {
    checkOptions("connect", options, ["sessionId", "userId", "types"]);
    const identities = readTypes(options?.types).map((type) => identify(options ?? {}, type));
    this.#use();
    const connections = await settleAll(identities.map((identity) => this.#connection(identity)));
    return connections.map(({ sandbox }) => sandbox) as Sandboxes;
  }

  async release(address: SandboxAddress): Promise<void> {
    checkOptions("release", address, ["sessionId", "userId"]);
    const identities = TYPES.map((type) => identify(address ?? {}, type));
    this.#use();
    await settleAll(identities.map((identity) => this.#release(identity)));
  }

  /** Another process may have connected it. */
  #release(identity: Identity): Promise<void> {
    const [opening, earlier] = [this.#connections.get(identity.id), this.#endings.get(identity.id)];
    const release = async () => {
      await earlier;
      const connection = await opened(opening);
      await (connection ? connection.release() : this.#setup.place.release(identity));
    };
    const ended = release();
    this.#connections.delete(identity.id);
    this.#noteEnding(identity.id, ended);
    return ended;
  }

  #noteEnding(id: string, ended: Promise<void>): void {
    const all = Promise.allSettled([this.#endings.get(id), ended]).then(() => {
      if (this.#endings.get(id) === all) this.#endings.delete(id);
    });
    this.#endings.set(id, all);
  }

  #use(): void {
    if (this.#state === "stopped") throw new SandboxError("CLOSED", "This service is stopped. Call start again.");
    this.#state = "started";
  }

  #connection(identity: Identity): Promise<Connection> {
    const { id } = identity;
    const known = this.#connections.get(id);
    if (known) return known;
    const forget = () => this.#connections.get(id) === opening && this.#connections.delete(id);
    const onEnding = (ended: Promise<void>) => forget() && this.#noteEnding(id, ended);
    // Opened any sooner, it would keep the old shell alive, or be released with it.
    const earlier = Promise.resolve(this.#endings.get(id));
    const opening: Promise<Connection> = earlier.then(() => openConnection(identity, this.#setup, onEnding));
    this.#connections.set(id, opening);
    opening.catch(forget);
    return opening;
  }
};

function readTypes(given: unknown): string[] {
  const types = given ?? ["base"];
  if (!Array.isArray(types) || types.length === 0)
    throw invalid(`types must list one or more of: ${TYPES.join(", ")}.`);
  for (const type of types) kindOf(type);
  return types;
}

/** A failure to open is for whoever asked to connect. */
async function opened(opening: Promise<Connection> | undefined): Promise<Connection | undefined> {
  return opening?.catch(() => undefined);
}

/** As `Promise.all`, but nothing is still under way when it rejects. */
async function settleAll<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
