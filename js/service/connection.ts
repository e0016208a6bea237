// One sandbox, for as long as this process has it open.
import type { Sandbox, SandboxServiceOptions, Session, TenantHome } from "../../index.js";
import { SandboxError } from "../error.js";
import { createTenantHome } from "../home.js";
import { settingOf } from "../tools.js";
import type { Identity } from "./identity.js";
import { kindOf } from "./kinds.js";
import { optionsFor, type Place } from "./options.js";
import { assembleSandbox } from "./sandbox.js";

export interface Connection {
  sandbox: Sandbox;
  /** Lets go of it. Its machine stays, for other processes. */
  close(): Promise<void>;
  release(): Promise<void>;
}

/** What all of a service's sandboxes are opened with. */
export interface Setup {
  place: Place;
  options: SandboxServiceOptions;
}

/** `forget` is called as soon as the sandbox starts to close. */
export async function openConnection(identity: Identity, setup: Setup, forget: () => void): Promise<Connection> {
  const kind = kindOf(identity.type);
  const context = await openContext(identity, setup);
  const { home, session } = context;
  try {
    if (kind.needsRealOs) requireRealOs(identity.type, session);
    const parts = await kind.create(context);
    let ending: Promise<void> | undefined;
    const end = (work: () => Promise<void>) => {
      if (!ending) forget();
      ending ??= work();
      return ending;
    };
    const release = () => end(async () => (async () => parts.release?.())().finally(() => free(home, session)));
    const close = kind.isReleasedOnClose ? release : () => end(() => home.close());
    return { sandbox: assembleSandbox({ identity, home, session, parts, close }), close, release };
  } catch (thrown) {
    await home.close();
    throw thrown;
  }
}

async function openContext({ type, tenantId, ownSessionId }: Identity, setup: Setup) {
  const { settings, options } = optionsFor(type, setup.options);
  const home = await createTenantHome({ ...setup.place, tenantId, sandbox: options });
  try {
    return { home, session: await home.openSession(ownSessionId), settings, options };
  } catch (thrown) {
    await home.close();
    throw thrown;
  }
}

async function free(home: TenantHome, session: Session): Promise<void> {
  await session.close();
  await home.close();
}

function requireRealOs(type: string, session: Session): void {
  if (((settingOf(session) as { provider?: string }).provider ?? "virtual") !== "virtual") return;
  const cure = `Name one, as in new SandboxService({ types: { ${type}: { sandbox: { provider: "docker" } } } }).`;
  throw new SandboxError("UNSUPPORTED", `The ${type} sandbox needs a provider with a real OS. ${cure}`);
}
