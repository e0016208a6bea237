// The options of a `SandboxService`, and what they come to for each type.
import type { RemoteOptions, SandboxOptions, SandboxServiceOptions } from "../../index.js";
import { checkOptions, isRecord } from "../agent/options.js";
import { invalid } from "../error.js";
import { kindOf } from "./kinds.js";

/** Where the volumes are, as `createTenantHome` takes it. */
export type Place = { dataDir: string | undefined } | { remote: RemoteOptions };

export function readPlace(options: SandboxServiceOptions): Place {
  checkOptions("SandboxService", options, ["dataDir", "baseUrl", "bearerToken", "ca", "sandbox", "types"]);
  const { dataDir, baseUrl, bearerToken, ca } = options;
  if (baseUrl == null) {
    if (bearerToken != null || ca != null) throw invalid("bearerToken and ca are for a service. Give its baseUrl too.");
    if (dataDir != null && (typeof dataDir !== "string" || !dataDir)) throw invalid("dataDir must be a folder's path.");
    return { dataDir };
  }
  if (dataDir != null) throw invalid("Give dataDir or baseUrl, not both: a service keeps the files in its own folder.");
  return { remote: { url: baseUrl, token: bearerToken as RemoteOptions["token"], ca } };
}

export function checkTypes({ sandbox, types }: SandboxServiceOptions): void {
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
): { settings: object; options: SandboxOptions } {
  const types = service.types as Record<string, { sandbox?: SandboxOptions } | undefined> | undefined;
  const { sandbox, ...settings } = types?.[type] ?? {};
  const options = layOver(service.sandbox ?? {}, sandbox ?? {});
  return { settings, options: kindOf(type).sandbox?.(options, settings) ?? options };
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
