// One sandbox, for as long as this process has it open.
import type { Sandbox, SandboxErrorCode, SandboxOptions, SandboxServiceOptions, Session } from "../../index.js";
import { SandboxError } from "../error.js";
import { settingOf } from "../tools.js";
import type { Identity } from "./identity.js";
import { kindOf } from "./kinds.js";
import { optionsFor } from "./options.js";
import type { Place } from "./place.js";
import { assembleSandbox } from "./sandbox.js";

/** How a provider, or a service, turns down an option. */
const REFUSALS: SandboxErrorCode[] = ["UNSUPPORTED", "PERMISSION_DENIED"];

export interface Connection {
  sandbox: Sandbox;
  /** Lets go of it. On a service its machine stays, for other processes. */
  close(): Promise<void>;
  release(): Promise<void>;
}

/** What all of a service's sandboxes are opened with. */
export interface Setup {
  place: Place;
  options: SandboxServiceOptions;
}

/** `onEnding` is called as soon as the sandbox starts to close, with the end of that. */
export async function openConnection(
  identity: Identity,
  setup: Setup,
  onEnding: (ended: Promise<void>) => void,
): Promise<Connection> {
  const kind = kindOf(identity.type);
  const context = await openContext(identity, setup);
  const { home, session } = context;
  try {
    if (kind.needsRealOs) requireRealOs(identity.type, session);
    const parts = await kind.create(context);
    let ending: Promise<void> | undefined;
    const end = (work: () => Promise<void>) => {
      if (!ending) {
        // Not begun at once, since closing the home comes back here.
        ending = Promise.resolve().then(work);
        onEnding(ending);
      }
      return ending;
    };
    const free = async () => {
      try {
        await parts.release?.();
      } finally {
        await home.close();
        await setup.place.release(identity);
      }
    };
    const release = () => end(free);
    const close = kind.isReleasedOnClose ? release : () => end(() => home.close());
    // The application may close the sandbox's home itself.
    settingOf(session).closing.addEventListener("abort", () => close().catch(() => {}));
    return { sandbox: assembleSandbox({ identity, home, session, parts, close }), close, release };
  } catch (thrown) {
    await home.close();
    throw thrown;
  }
}

async function openContext(identity: Identity, setup: Setup) {
  const { settings, options, isRemote } = optionsFor(identity.type, setup.options);
  const home = await openHomeAt(setup.place, identity, options);
  try {
    return { home, session: await home.openSession(identity.ownSessionId), settings, options, isRemote };
  } catch (thrown) {
    await home.close();
    throw thrown;
  }
}

/** Which provider it is may be the service's choice, so what a type prefers is tried, and not worked out. */
async function openHomeAt(place: Place, identity: Identity, options: SandboxOptions) {
  const preferred = Object.entries(kindOf(identity.type).prefers ?? {});
  const all = preferred.filter(([name]) => options[name as keyof SandboxOptions] == null);
  const choices = all.length > 1 ? [all, ...all.map((one) => [one])] : all.map((one) => [one]);
  for (const additions of choices) {
    try {
      return await place.openHome(identity, { ...options, ...Object.fromEntries(additions) });
    } catch (thrown) {
      if (!REFUSALS.includes((thrown as SandboxError).code)) throw thrown;
    }
  }
  return place.openHome(identity, options);
}

function requireRealOs(type: string, session: Session): void {
  if (settingOf(session).machine) return;
  const example = `new SandboxService({ types: { ${type}: { sandbox: { provider: "docker" } } } })`;
  const cure = `Name one, as in ${example}, or in the service's profile "${type}".`;
  throw new SandboxError("UNSUPPORTED", `The ${type} sandbox needs a provider with a real OS. ${cure}`);
}
