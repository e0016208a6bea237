import type { Variables } from "../index.js";

/** `auto` takes `TENANTBOX_PROVIDER`, or else the first cloud whose variables are set. */
export type ProviderName =
  | "virtual"
  | "local"
  | "docker"
  | "docker_host"
  | "kubernetes"
  | "e2b"
  | "daytona"
  | "vercel"
  | "vercel_sandbox"
  | "northflank"
  | "together"
  | "opensandbox"
  | "agentbay"
  | "auto";

/** A setting that the named provider cannot honour is refused with `UNSUPPORTED`. */
export interface ProviderOptions {
  name: ProviderName;
  /** Overrides the environment. */
  serverUrl?: string | undefined;
  /** Overrides the environment. It is redacted, and never enters a sandbox. */
  apiKey?: string | undefined;
  /** The node that a pod runs on. */
  workerId?: string | undefined;
  image?: string | undefined;
  /** In cores. */
  cpu?: number | undefined;
  /** Bytes, or a size such as `"512m"` or `"2Gi"`. On `local`, Docker and Kubernetes, `limits.memoryBytes` by default. */
  memory?: number | string | undefined;
  /** Default "user", who is not root. */
  user?: "user" | "root" | undefined;
  /** The same as `sandbox.env`, which wins. */
  env?: Variables | undefined;
  /** How long a machine goes unused before it is ended. Default `limits.idleMs`. */
  idleMs?: number | undefined;
  /** How long a machine lives at most. Default 2 hours. */
  lifetimeMs?: number | undefined;
  /** Hears how a slow start is going, such as the pull of an image. */
  onProgress?: ((progress: ProviderProgress) => void) | undefined;
}

export interface ProviderProgress {
  sessionId: string;
  message: string;
}
