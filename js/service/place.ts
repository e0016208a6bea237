// Where a `SandboxService` has its volumes and its compute: in this process, or on a service.
import { access, constants, mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { RemoteOptions, SandboxOptions, SandboxServiceOptions, TenantHome } from "../../index.js";
import { invalid } from "../error.js";
import { createTenantHome, openHome } from "../home.js";
import { type Ask, Client } from "../remote/client.js";
import { remoteOpener } from "../remote/home.js";
import { onHost } from "../remote/host-files.js";
import { readAccess } from "../remote/options.js";
import { sessionPath, tenantPath } from "../remote/values.js";
import type { Identity } from "./identity.js";

const DEFAULT_DATA_DIR = "data";
const NAMES = { url: "baseUrl", token: "bearerToken", prefix: "" };
const HEALTH_MS = 5000;

export interface Place {
  /** Rejects with the reason why it cannot be used. */
  prepare(): Promise<void>;
  /** The same, but it neither changes anything nor waits for a service to come back. */
  probe(): Promise<void>;
  openHome(identity: Identity, sandbox: SandboxOptions): Promise<TenantHome>;
  /** Ends what a sandbox still has running once this process has closed it. */
  release(identity: Identity): Promise<void>;
}

export function readPlace({ dataDir, baseUrl, bearerToken, ca, retryMs }: SandboxServiceOptions): Place {
  if (baseUrl != null) {
    if (dataDir != null)
      throw invalid("Give dataDir or baseUrl, not both: a service keeps the files in its own folder.");
    return onService({ url: baseUrl, token: bearerToken as RemoteOptions["token"], ca, retryMs });
  }
  if ((bearerToken ?? ca ?? retryMs) != null) {
    throw invalid("bearerToken, ca and retryMs are for a service. Give its baseUrl too.");
  }
  if (dataDir != null && (typeof dataDir !== "string" || !dataDir)) throw invalid("dataDir must be a folder's path.");
  return inProcess(dataDir ?? DEFAULT_DATA_DIR);
}

function inProcess(dataDir: string): Place {
  const volumes = join(dataDir, "tenants");
  const probe = () => onHost(volumes, access(volumes, constants.W_OK));
  return {
    prepare: () => onHost(volumes, mkdir(volumes, { recursive: true })).then(probe),
    probe,
    openHome: ({ tenantId }, sandbox) => createTenantHome({ tenantId, dataDir, sandbox }),
    // No other process can have the volume, and a machine ends with its session's last handle.
    release: async () => {},
  };
}

function onService(remote: RemoteOptions): Place {
  const client = new Client(readAccess(remote, NAMES));
  const tokenCheck: Ask = { method: "GET", path: "/v1/token", isRepeatable: true };
  return {
    prepare: () => client.send(tokenCheck),
    probe: () => client.send({ ...tokenCheck, retryMs: 0, signal: AbortSignal.timeout(HEALTH_MS) }),
    openHome: ({ tenantId, type }, sandbox) =>
      openHome({ tenantId, sandbox }, remoteOpener({ client, type, keepsSessions: true })),
    release({ tenantId, ownSessionId }) {
      const path = `${sessionPath(tenantPath(tenantId), ownSessionId)}/release`;
      return client.send({ method: "POST", path, isRepeatable: true });
    },
  };
}
