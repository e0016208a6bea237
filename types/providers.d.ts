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
export interface ProviderOptions extends CloudSettings, DockerSettings, KubernetesSettings, LocalSettings {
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
  /** Hears how a slow start is going, such as the pull of an image, and of a machine that could not be removed. */
  onProgress?: ((progress: ProviderProgress) => void) | undefined;
}

/** Each is for the clouds that it names, and overrides the variable beside them. */
export interface CloudSettings {
  /** e2b (`E2B_DOMAIN`): the domain of a self-hosted cluster. Default "e2b.app". */
  domain?: string | undefined;
  /** e2b (`E2B_SANDBOX_URL`): where the sandboxes' daemons are, if that does not follow from the domain. */
  sandboxUrl?: string | undefined;
  /** daytona (`DAYTONA_TARGET`), vercel, and agentbay (`AGENTBAY_REGION_ID`). */
  region?: string | undefined;
  /** daytona: a prepared snapshot, in place of `image`, `cpu` and `memory`. */
  snapshot?: string | undefined;
  /** vercel (`VERCEL_TEAM_ID`) and northflank (`NORTHFLANK_TEAM_ID`). */
  teamId?: string | undefined;
  /** vercel (`VERCEL_PROJECT_ID`) and northflank (`NORTHFLANK_PROJECT_ID`). */
  projectId?: string | undefined;
  /** northflank: the compute plan. Default "nf-compute-200". */
  plan?: string | undefined;
  /** opensandbox: reach the sandboxes through the server, when the host has no route to them. */
  useServerProxy?: boolean | undefined;
  /** agentbay: a policy that was made in its console. */
  policyId?: string | undefined;
}

/** For `docker` alone. */
export interface DockerSettings {
  /** A folder with `ca.pem`, `cert.pem` and `key.pem`, for an engine behind TLS. Default `DOCKER_CERT_PATH`. */
  certPath?: string | undefined;
  /** The most processes and threads in a container. Default 512. */
  pidsLimit?: number | undefined;
  /** One of the engine's OCI runtimes, such as `"runsc"`. */
  runtime?: string | undefined;
  /** For pulling a private image. It is sent for images of `registry` alone, which is Docker Hub by default. */
  registryAuth?: { registry?: string | undefined; username: string; password: string } | undefined;
}

/** For `kubernetes` alone. */
export interface KubernetesSettings {
  /** A path. Default `KUBECONFIG`, then `~/.kube/config`, then the service account of the host's own pod. */
  kubeconfig?: string | undefined;
  /** Default: the kubeconfig's current one. */
  context?: string | undefined;
  /** Default: that of the context, or of the host's own pod. */
  namespace?: string | undefined;
  /** The certificate authority of `serverUrl`, where there is no kubeconfig. */
  caFile?: string | undefined;
  runtimeClassName?: string | undefined;
  /** Quantities such as `"250m"`. The limits of CPU and memory are `cpu` and `memory`. */
  resources?:
    | { requests?: Record<string, string> | undefined; limits?: Record<string, string> | undefined }
    | undefined;
  /** Names of secrets in the namespace. */
  imagePullSecrets?: readonly string[] | undefined;
  /** How long a pod may wait for a node with room. Default 5,000. Raise it if the cluster adds nodes on demand. */
  scheduleTimeoutMs?: number | undefined;
  /** How many pods run ahead of need, up to 255. Each serves one sandbox. Default 0. */
  warmPods?: number | undefined;
}

/** For `local`. */
export interface LocalSettings {
  /** More of the host's folders or files for scripts to read, each at its own absolute path. */
  readOnlyPaths?: readonly string[] | undefined;
  /** Runs scripts without bubblewrap, so that they can do all that the host's user can. Needs `network: "open"`. */
  unconfined?: boolean | undefined;
}

export interface ProviderProgress {
  sessionId: string;
  message: string;
}
