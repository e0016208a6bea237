// Where the tests' homes are: in this process, or with TENANTBOX_TEST_REMOTE=1 on a `tenantbox serve`.
import { resolve } from "node:path";
import * as tenantbox from "tenantbox";
import { startServer } from "./service/server.mjs";

export const IS_REMOTE = process.env.TENANTBOX_TEST_REMOTE === "1";

/** A client can only narrow what its service allows, so the service must allow all that any test asks for. */
const ROOMY = {
  onRequest: {
    allowedHosts: true,
    allowedMethods: true,
    allowPrivateAddresses: true,
    audit: true,
    limits: true,
    trustedCertificates: true,
    unprotectedPaths: true,
  },
  caps: { calls: 1000, reconnectMs: 1000 },
};

/** By their folder. */
const servers = new Map();

/** The options of a test that cannot apply to a service. */
export function embeddedOnly(reason) {
  return { skip: IS_REMOTE && reason };
}

export const NAMES_A_PATH = embeddedOnly("a client cannot name a file on its service");

export const OWNS_THE_VOLUME = embeddedOnly("it is about the process that has the volume, which a client is not");

export const createTenantHome = async (options) => tenantbox.createTenantHome(await placed(options));
export const deleteTenant = async (tenant) => tenantbox.deleteTenant(await placed(tenant));
export const backupTenant = async (tenant, ...rest) => tenantbox.backupTenant(await placed(tenant), ...rest);

export async function stopServers() {
  const stopping = [...servers.values()].map(async (starting) => (await starting).stop());
  servers.clear();
  await Promise.all(stopping);
}

/** A `dataDir` becomes that of a server. Options that are wrong go on as they are, to be refused. */
export async function placed(options) {
  if (!IS_REMOTE || !options) return options;
  const dataDir = typeof options.dataDir === "string" ? resolve(options.dataDir) : undefined;
  if (!servers.has(dataDir)) servers.set(dataDir, startServer({ dataDir, config: ROOMY }));
  const { remote } = await servers.get(dataDir);
  return { ...options, ...(dataDir && { dataDir: undefined }), remote };
}
