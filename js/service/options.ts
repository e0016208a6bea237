// The options of a `SandboxService`, and what they come to for each type.
import type { SandboxOptions, SandboxServiceOptions } from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions, isRecord } from "../options.js";
import { kindOf } from "./kinds.js";

export function checkServiceOptions(options: SandboxServiceOptions): void {
  checkOptions("SandboxService", options, ["dataDir", "baseUrl", "bearerToken", "ca", "retryMs", "sandbox", "types"]);
  const { sandbox, types } = options;
  checkSandbox("sandbox", sandbox);
  if (types != null && !isRecord(types)) throw invalid("types must be an object of settings, by the type's name.");
  for (const [type, settings] of Object.entries(types ?? {})) {
    checkOptions(`types.${type}`, settings, ["sandbox", ...(kindOf(type).settings ?? [])]);
    checkSandbox(`types.${type}.sandbox`, settings?.sandbox);
  }
}

function checkSandbox(name: string, sandbox: unknown): void {
  if (sandbox != null && !isRecord(sandbox)) throw invalid(`${name} must be an object.`);
}

/** A type's own settings, and the `sandbox` of its home. */
export function optionsFor(
  type: string,
  service: SandboxServiceOptions,
): { settings: object; options: SandboxOptions; isRemote: boolean } {
  const types = service.types as Record<string, { sandbox?: SandboxOptions } | undefined> | undefined;
  const { sandbox, ...settings } = types?.[type] ?? {};
  const options = layOver(service.sandbox ?? {}, sandbox ?? {});
  const isRemote = service.baseUrl != null;
  return { settings, options: kindOf(type).sandbox?.(options, settings, { isRemote }) ?? options, isRemote };
}

/** A type's option replaces the service's. But one more limit, variable or secret must not cost it all the others. */
function layOver(shared: SandboxOptions, own: SandboxOptions): SandboxOptions {
  const options = { ...shared, ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)) };
  if (isRecord(shared.limits) && isRecord(own.limits)) options.limits = { ...shared.limits, ...own.limits };
  if (isRecord(shared.env) && isRecord(own.env)) options.env = { ...shared.env, ...own.env };
  if (Array.isArray(shared.secrets) && Array.isArray(own.secrets))
    options.secrets = [...shared.secrets, ...own.secrets];
  return options;
}
