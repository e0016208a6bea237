import type { ProviderName, ProviderOptions, SandboxOptions, TenantHomeOptions, Tool, Toolset } from "../index.js";

/** Tools with which a model provisions, uses and ends sandboxes of one tenant, within the host's caps. */
export function connectorTools(
  config: ConnectorConfig | WrappedConnectorConfig,
  options: ConnectorOptions,
): Promise<ConnectorTools & Toolset & Connector>;

/** `null` counts as left out. */
export interface ConnectorConfig {
  provider: Exclude<ProviderName, "auto">;
  server_url?: string | null | undefined;
  api_key?: string | null | undefined;
  worker_id?: string | null | undefined;
  /** For a command that names no timeout. Default 30. */
  timeout_secs?: number | null | undefined;
}

export interface WrappedConnectorConfig {
  name?: string | undefined;
  source_type: "os";
  config: ConnectorConfig;
}

export interface ConnectorOptions extends Pick<TenantHomeOptions, "tenantId" | "dataDir" | "onAudit"> {
  /** For every sandbox. `provider` has the settings that the config lacks, such as `user` and the default `image`. */
  sandbox?: (Omit<SandboxOptions, "provider"> & { provider?: Partial<ProviderOptions> | undefined }) | undefined;
  /** What a model may ask for beside the default image. A `*` at the end matches any rest. Default: none. */
  images?: readonly string[] | undefined;
  /** In cores, for one sandbox. Default 2. */
  maxCpu?: number | undefined;
  /** For one sandbox: bytes, or a size such as `"4g"`. Default 2 GiB. */
  maxMemory?: number | string | undefined;
  /** For the tenant, at one time. Default 4. */
  maxSandboxes?: number | undefined;
}

/** These are not enumerable, so the object goes into the AI SDK's `tools` as it is. */
export interface Connector extends AsyncDisposable {
  /** Ends the machines. An id that was not terminated works with a later connector, on a new machine. */
  close(): Promise<void>;
}

export type ConnectorTools = {
  os_provision_sandbox: Tool<ProvisionInput, { sandbox_id: string }>;
  os_execute_command: Tool<
    { sandbox_id: string; command: string; timeout?: number },
    { stdout: string; stderr: string; exit_code: number }
  >;
  os_read_file: Tool<{ sandbox_id: string; path: string }, { content: string }>;
  os_write_file: Tool<{ sandbox_id: string; path: string; content: string }, { success: true }>;
  os_terminate_sandbox: Tool<{ sandbox_id: string }, { success: true }>;
};

export interface ProvisionInput {
  image?: string;
  /** In cores. */
  cpu?: number;
  /** MiB, or a size such as `"2g"`. */
  memory?: number | string;
  env?: Record<string, string>;
}
