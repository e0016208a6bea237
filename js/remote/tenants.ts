// What a service does for a tenant without opening its home.
import type { RemoteOptions, TenantLocation, TenantToken, TenantTokenOptions } from "../../index.js";
import type { AuditEngine, AuditHandle } from "../audit.js";
import { invalid } from "../error.js";
import { checkOptions } from "../options.js";
import { type Control, engine, settle } from "../requests.js";
import type { TransferEngine } from "../transfer.js";
import { notAService } from "./answers.js";
import { Client } from "./client.js";
import { RunningCall, remoteControl } from "./control.js";
import { readAccess } from "./options.js";
import { prepareTransfer } from "./transfer.js";
import { bodyOf, tenantPath } from "./values.js";

type TenantEngine = AuditEngine & TransferEngine & Pick<Control, "abort">;

/** Whichever has this tenant's volume: the addon, or a service. */
export function engineFor(tenant: TenantLocation): TenantEngine {
  return tenant?.remote == null ? engine : remoteTenants;
}

const remoteTenants: TenantEngine = {
  abort: remoteControl.abort,
  openAudit(request, tenant) {
    const { client, path } = locate(tenant);
    const query = (route: string, options: unknown) =>
      client.send({ method: "POST", path: `${path}/audit/${route}`, body: bodyOf({ options }), isRepeatable: true });
    const handle: AuditHandle = {
      listAudit: (number, filter) => settle(number, query("list", filter)),
      verifyAudit: (number, options) => settle(number, query("verify", options)),
    };
    // A tenant that has no volume is refused now, and not at the first use.
    const check = query("list", { limit: 1 });
    settle(
      request,
      check.then(() => handle),
    );
  },
  backupTenant(request, tenant, hostPath, options) {
    const { client, path } = locate(tenant);
    const call = new RunningCall(request, client, path);
    call.run(prepareTransfer({ call, tenantPath: path, via: client }, "backup", hostPath, options));
  },
  deleteTenant(request, tenant) {
    const { client, path } = locate(tenant);
    settle(request, client.send({ method: "DELETE", path }));
  },
};

function locate(tenant: unknown): { client: Client; path: string } {
  const { tenantId, remote, ...others } = tenant as TenantLocation;
  const [unknown] = Object.entries(others).find(([, value]) => value != null) ?? [];
  if (unknown) throw invalid(`Unknown option ${unknown}. With remote, give only tenantId.`);
  return { client: new Client(readAccess(remote as RemoteOptions)), path: tenantPath(tenantId) };
}

export async function createTenantToken(options: TenantTokenOptions): Promise<TenantToken> {
  checkOptions("createTenantToken", options, ["tenantId", "ttlSeconds", "remote"]);
  const { tenantId, ttlSeconds, remote } = options ?? {};
  if (tenantId?.isWellFormed?.() === false) throw invalid("tenantId must not have a lone surrogate.");
  const body = bodyOf({ tenantId, ttlSeconds });
  const ask = { method: "POST", path: "/v1/tokens", body, isRepeatable: true } as const;
  const minted = await new Client(readAccess(remote)).send<TenantToken>(ask);
  if (typeof minted?.token !== "string") throw notAService();
  return minted;
}
