// Backup, export and import over a service. The paths are the client's: files cross as parcels, which are streamed.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import type { ImportOptions, Transfer, TransferSummary } from "../../index.js";
import { invalid } from "../error.js";
import type { HomeHandle } from "../native.js";
import { checkOptions, isRecord } from "../options.js";
import { engine, request } from "../requests.js";
import type { Call } from "./call.js";
import type { Ask } from "./client.js";
import type { RunningCall } from "./control.js";
import { fileBody, onHost, Target } from "./host-files.js";
import { PARTING_MS } from "./lease.js";
import { encode } from "./values.js";

/** The way to a tenant's volume, for one transfer. */
export interface Route {
  call: RunningCall;
  tenantPath: string;
  /** The home's lease, or for a tenant that has no home, the client. */
  via: { send<T>(ask: Ask, call: Call): Promise<T> };
  /** The most that an import can bring. */
  volumeBytes?: number;
}

interface Outcome {
  summary: TransferSummary;
  parcel?: string;
}

/** Reads the arguments now, and gives the work. */
export function prepareTransfer(
  route: Route,
  method: keyof Transfer,
  hostPath: unknown,
  options: unknown,
): () => Promise<TransferSummary> {
  if (typeof hostPath !== "string" || hostPath === "" || hostPath.includes("\0")) {
    throw invalid("hostPath must be a non-empty string with no NUL character.");
  }
  const path = resolve(hostPath).toWellFormed() + (hostPath.endsWith("/") ? sep : "");
  if (method === "importFolder" || method === "importAgentFs") {
    const copy = isRecord(options) ? { ...options } : options;
    return () => repackAndUpload(route, method, path, copy);
  }
  // The service would refuse them too, but only once it had the whole archive.
  if (method === "importTar") checkOptions(method, options, ["into", "from", "exclude", "onProgress", "signal"]);
  const args = { hostPath: path, options: encode(options) };
  return method === "importTar" ? () => upload(route, path, args) : () => download(route, method, path, args);
}

async function download(route: Route, method: string, path: string, args: object): Promise<TransferSummary> {
  const { call } = route;
  const target = await Target.create(path);
  try {
    const { summary, parcel } = await runOnService(route, method, args);
    const read = target.receive.bind(target);
    const ask = {
      method: "GET",
      path: parcelPath(route, parcel),
      isRepeatable: true,
      signal: call.signal,
      read,
    } as const;
    await call.client.send(ask, call).finally(() => discardParcel(route, parcel));
    await target.publish();
    return summary;
  } finally {
    await target.discard();
  }
}

async function upload(route: Route, file: string, args: object, isReported = true): Promise<TransferSummary> {
  const { call, tenantPath } = route;
  const body = await fileBody(file);
  const ask = { method: "POST", path: `${tenantPath}/parcels`, body, isRepeatable: true, signal: call.signal } as const;
  const { parcel } = await call.client.send<Outcome>(ask, call);
  try {
    return (await runOnService(route, "importTar", { ...args, parcel }, isReported)).summary;
  } catch (thrown) {
    await discardParcel(route, parcel);
    throw thrown;
  }
}

/** The addon reads the source into a volume here, by the same rules as ever, and that is sent as an archive. */
async function repackAndUpload(route: Route, method: keyof Transfer, path: string, options: unknown) {
  const folder = await onHost(tmpdir(), mkdtemp(join(tmpdir(), "tenantbox-import-")));
  try {
    const archive = join(folder, "files.tar");
    const selection = isRecord(options) ? { ...options, into: undefined } : options;
    const summary = await withScratchHome(route, folder, async (home) => {
      const read = await runHere(route.call, home, method, path, selection, true);
      await runHere(route.call, home, "exportTar", archive, undefined, false);
      return read;
    });
    const into = (options as ImportOptions | undefined)?.into;
    await upload(route, archive, { hostPath: path, options: encode({ into }) }, false);
    return summary;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function withScratchHome<T>({ volumeBytes }: Route, dataDir: string, work: (home: HomeHandle) => Promise<T>) {
  const options = { tenantId: "import", dataDir, sandbox: { limits: { volumeBytes } } };
  const home = await request<HomeHandle>((number) => engine.openHome(number, options));
  return work(home).finally(() => request((number) => home.close(number)));
}

function runHere(
  call: RunningCall,
  home: HomeHandle,
  method: keyof Transfer,
  path: string,
  options: unknown,
  isReported: boolean,
): Promise<TransferSummary> {
  const start = (number: number) => {
    call.signal.throwIfAborted();
    home.transfer(number, method, path, options);
    call.onAbort = () => engine.abort(number);
  };
  return request(start, isReported ? { progress: (data) => call.hear({ event: "progress", data }) } : undefined);
}

async function runOnService({ call, tenantPath, via }: Route, method: string, args: object, isReported = true) {
  call.signal.throwIfAborted();
  call.markSent();
  const onEvent = isReported ? call.hear : undefined;
  const ask = {
    method: "POST",
    path: `${tenantPath}/transfers/${method}`,
    body: JSON.stringify(args),
    onEvent,
  } as const;
  return via.send<Outcome>(ask, call);
}

function parcelPath({ tenantPath }: Route, parcel: string | undefined): string {
  return `${tenantPath}/parcels/${encodeURIComponent(`${parcel}`)}`;
}

/** Never rejects: one that is left expires. */
async function discardParcel(route: Route, parcel: string | undefined): Promise<void> {
  const ask = { method: "DELETE", path: parcelPath(route, parcel), isRepeatable: true, retryMs: PARTING_MS } as const;
  await route.call.client.send(ask).catch(() => {});
}
