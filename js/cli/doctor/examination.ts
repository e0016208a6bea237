// Takes one sandbox through its life: from the settings, by way of the checks, to its removal.
import type { AgentOptions, ProviderOptions, SandboxOptions, Session, TenantHome } from "../../../index.js";
import { createTenantHome, SandboxError } from "../../index.js";
import { CHECKS, checkAgent } from "./checks.js";
import type { Report } from "./report.js";

/** For a doctor that is killed: its volume is in memory, so no later start knows of the sandbox. */
const LIFETIME_MS = 20 * 60_000;
/** How the progress line of a failed removal starts. */
const NOT_REMOVED = "Could not remove";

export interface Subject {
  provider: { name: string };
  network: SandboxOptions["network"];
  model: AgentOptions["model"];
}

export async function examine({ provider, network, model }: Subject, report: Report): Promise<void> {
  let home: TenantHome | undefined;
  let session: Session;
  let leftover: string | undefined;
  const onProgress: ProviderOptions["onProgress"] = ({ message }) => {
    if (message.startsWith(NOT_REMOVED)) leftover = message;
    else report.progress(message);
  };
  const settings = isVirtual(provider.name) ? provider : { lifetimeMs: LIFETIME_MS, ...provider, onProgress };
  const open = (network: Subject["network"]) => {
    const sandbox = { provider: settings as ProviderOptions, network };
    return createTenantHome({ tenantId: "doctor", volumePath: ":memory:", sandbox });
  };

  await report.step("configure", async () => {
    let found = network === "open" ? "with an open network" : "with no network";
    home = await open(network).catch((error) => {
      if (network !== undefined || !needsOpenNetwork(error)) throw error;
      found = 'it cannot restrict the network, so a host has to set sandbox.network to "open"';
      return open("open");
    });
    session = await home.openSession("doctor");
    return found;
  });
  for (const [name, check] of Object.entries(CHECKS)) await report.step(name, () => check(session));
  if (model) await report.step("agent", () => checkAgent(session, model));
  await report.finalStep("clean up", async () => {
    await home?.close();
    if (leftover) throw new Error(leftover);
    return home ? "the sandbox is given up" : "nothing was made";
  });
}

function isVirtual(name: string): boolean {
  return (name === "auto" ? process.env.TENANTBOX_PROVIDER : name) === "virtual";
}

function needsOpenNetwork(error: unknown): boolean {
  return error instanceof SandboxError && error.code === "UNSUPPORTED" && error.message.includes("sandbox.network");
}
