// A connector's config, as the options of a home.
import type { ConnectorConfig, ConnectorOptions, ProviderOptions, SandboxOptions } from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions, isRecord } from "../options.js";

const DEFAULT_TIMEOUT_SECS = 30;
const LEAST_MAX_TIMEOUT_MS = 300_000;

/** What all of a connector's sandboxes start from. */
export interface Base extends SandboxOptions {
  provider: ProviderOptions;
  limits: NonNullable<SandboxOptions["limits"]> & { timeoutMs: number; maxTimeoutMs: number };
}

export function readBase(given: unknown, sandbox: ConnectorOptions["sandbox"] = {}): Base {
  const config = readConfig(unwrap(given));
  if (!isRecord(sandbox as unknown)) throw invalid("sandbox must be an object.");
  const timeoutMs = config.timeout_secs ? config.timeout_secs * 1000 : sandbox.limits?.timeoutMs;
  return {
    ...sandbox,
    provider: readProvider(config, sandbox.provider),
    limits: {
      ...sandbox.limits,
      timeoutMs: timeoutMs ?? DEFAULT_TIMEOUT_SECS * 1000,
      maxTimeoutMs: sandbox.limits?.maxTimeoutMs ?? Math.max(timeoutMs ?? 0, LEAST_MAX_TIMEOUT_MS),
    },
  };
}

function unwrap(given: unknown): unknown {
  if (!isRecord(given) || !("config" in given || "source_type" in given)) return given;
  checkOptions("A wrapped connector config", given, ["name", "source_type", "config"]);
  if (given.source_type !== "os") throw invalid('source_type must be "os".');
  return given.config;
}

function readConfig(config: unknown): ConnectorConfig {
  if (!isRecord(config)) throw invalid('The connector\'s config must be an object, such as { provider: "docker" }.');
  checkOptions("A connector's config", config, ["provider", "server_url", "api_key", "worker_id", "timeout_secs"]);
  if (typeof config.provider !== "string" || config.provider === "auto") {
    throw invalid('provider must be the name of one provider, such as "docker" or "kubernetes".');
  }
  for (const name of ["server_url", "api_key", "worker_id"]) {
    if (typeof (config[name] ?? "") !== "string") throw invalid(`${name} must be a string.`);
  }
  const seconds = config.timeout_secs ?? DEFAULT_TIMEOUT_SECS;
  if (typeof seconds !== "number" || !(seconds > 0)) throw invalid("timeout_secs must be a number above 0.");
  return config as unknown as ConnectorConfig;
}

function readProvider(config: ConnectorConfig, settings: Partial<ProviderOptions> = {}): ProviderOptions {
  if (!isRecord(settings as unknown) || (settings.name ?? config.provider) !== config.provider) {
    throw invalid('The config names the provider. sandbox.provider has only more settings, such as { user: "root" }.');
  }
  return {
    ...settings,
    name: config.provider === "docker_host" ? "docker" : config.provider,
    serverUrl: config.server_url || settings.serverUrl,
    apiKey: config.api_key || settings.apiKey,
    workerId: config.worker_id || settings.workerId,
  } as ProviderOptions;
}
