// Opens the tenant that the common flags name.
import { resolve } from "node:path";
import type { Audit, SandboxOptions, TenantHome } from "../../index.js";
import { createTenantHome, openAudit, SandboxError } from "../index.js";
import type { CommonValues } from "./command.js";
import { UsageError } from "./flags.js";

export function locate({ tenant, volume, "data-dir": dataDir }: CommonValues) {
  if (volume && dataDir) throw new UsageError("Give --data-dir or --volume, not both.");
  const tenantId = tenant ?? (process.env.TENANTBOX_TENANT || "default");
  if (volume) return { tenantId, volumePath: volume };
  return { tenantId, dataDir: dataDir ?? (process.env.TENANTBOX_DATA_DIR || "data") };
}

export function noSuchTenant(flags: CommonValues): SandboxError {
  const { tenantId, dataDir, volumePath } = locate(flags);
  const message = dataDir
    ? `There is no tenant "${tenantId}" in ${resolve(dataDir)}. Check --tenant and --data-dir.`
    : `There is no volume at ${volumePath}. Check --volume.`;
  return new SandboxError("NOT_FOUND", message);
}

/** Creates the tenant if it is new. */
export async function withHome<T>(
  flags: CommonValues,
  sandbox: SandboxOptions,
  work: (home: TenantHome) => Promise<T>,
): Promise<T> {
  return closing(await createTenantHome({ ...locate(flags), sandbox }).catch(blameFlags), work);
}

/** For a command to which a new tenant is of no use, so that a mistyped name does not create one. */
export async function withExistingHome<T>(
  flags: CommonValues,
  sandbox: SandboxOptions,
  work: (home: TenantHome) => Promise<T>,
): Promise<T> {
  await checkExists(flags);
  return withHome(flags, sandbox, work);
}

export function checkExists(flags: CommonValues): Promise<void> {
  return withAudit(flags, async () => {});
}

/** Takes no lock, so it works while another process has the tenant open. */
export async function withAudit<T>(flags: CommonValues, work: (audit: Audit) => Promise<T>): Promise<T> {
  const audit = await openAudit(locate(flags)).catch((error: SandboxError) => {
    return error.code === "NOT_FOUND" ? Promise.reject(noSuchTenant(flags)) : blameFlags(error);
  });
  return closing(audit, work);
}

function blameFlags(error: SandboxError): never {
  throw error.code === "INVALID_ARGUMENT" ? new UsageError(error.message) : error;
}

export async function closing<Open extends { close(): Promise<void> }, T>(
  opened: Open,
  work: (opened: Open) => Promise<T>,
): Promise<T> {
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}
