// What a sandbox on this host is shown of the host's own installation.
import type { ProviderOptions, SandboxOptions } from "../../../index.js";
import type { KindContext } from "../kind.js";

export function providerOf({ provider = "virtual" }: SandboxOptions): ProviderOptions {
  return typeof provider === "string" ? { name: provider } : provider;
}

export function isLocal(options: SandboxOptions): boolean {
  const name = providerOf(options)?.name;
  return (name === "auto" ? process.env.TENANTBOX_PROVIDER : name) === "local";
}

/** On `local` a driver runs on this very Node.js, which a version manager keeps outside the sandbox's PATH. */
export function nodeFor({ options, isRemote }: KindContext): string {
  return !isRemote && isLocal(options) ? process.execPath : "node";
}

/** Lets a `local` sandbox read Node.js and these paths. */
export function showing(options: SandboxOptions, paths: string[] = []): SandboxOptions {
  const provider = providerOf(options) as ProviderOptions & { readOnlyPaths?: string[]; unconfined?: true };
  if (!isLocal(options) || provider.unconfined) return options;
  const { readOnlyPaths = [] } = provider;
  // The provider says what is wrong with it.
  if (!Array.isArray(readOnlyPaths)) return options;
  const hidden = [process.execPath, ...paths].filter((path) => !path.startsWith("/usr/"));
  return {
    ...options,
    provider: { ...provider, readOnlyPaths: [...new Set([...readOnlyPaths, ...hidden])] } as ProviderOptions,
  };
}
