// Which tenants there are, and which one is on show.
import { signal } from "@preact/signals";
import type { AppInfo } from "../../shared/protocol.js";
import { Api } from "../api.js";
import { Remote } from "./remote.js";
import { Workspace } from "./workspace.js";

const api = new Api();
/** A tenant that is not on show keeps its state, and its run goes on. */
const workspaces = new Map<string, Workspace>();

export const info = new Remote(() => api.call<AppInfo>("GET", "/info"));
export const workspace = signal<Workspace>();

export function switchTenant(id: string): void {
  const next = workspaces.get(id) ?? new Workspace(id, info.data.value?.model);
  workspaces.set(id, next);
  workspace.value = next;
  next.refresh();
  history.replaceState(null, "", `?${new URLSearchParams({ tenant: id })}`);
  document.title = `${id} · Code runner · tenantbox`;
}

export async function createTenant(id: string): Promise<void> {
  info.data.value = await api.call<AppInfo>("POST", "/tenants", { json: { id } });
  switchTenant(id);
}

export async function start(): Promise<void> {
  await info.load();
  const tenants = info.data.value?.tenants ?? [];
  const id = tenants.find((id) => id === new URLSearchParams(location.search).get("tenant")) ?? tenants[0];
  if (id) switchTenant(id);
}

// Another tab may have changed things.
addEventListener("focus", () => {
  if (!workspace.value) return;
  info.load();
  workspace.value.refresh();
});
