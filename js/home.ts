import type { SandboxOptions, Session, SessionOptions, TenantHome, TenantHomeOptions } from "../index.js";
import { checkModel } from "./agent/model.js";
import { approvalCommand } from "./approval.js";
import { auditListener, createAudit } from "./audit.js";
import { invalid, SandboxError } from "./error.js";
import { createHistory, type Opener } from "./history.js";
import { guardHook } from "./hook.js";
import type { HomeHandle, SessionHandle } from "./native.js";
import { isRecord } from "./options.js";
import { Client } from "./remote/client.js";
import { remoteOpener } from "./remote/home.js";
import { readAccess } from "./remote/options.js";
import { auditListeners, controlOf, engine, fileMethods, request, startupListeners } from "./requests.js";
import { createSession, type Setting } from "./session.js";
import { readSubAgent, withoutSubAgent } from "./sub-agent/options.js";
import { createTransfer } from "./transfer.js";
import { createAttachments, readAttachmentOptions } from "./workspace/attachments.js";

export async function createTenantHome(options: TenantHomeOptions): Promise<TenantHome> {
  if (options?.remote == null) return openHome(options, (id, given) => engine.openHome(id, given));
  const access = readAccess(options.remote);
  return openHome(options, remoteOpener({ client: new Client(access), profile: access.profile, keepsSessions: false }));
}

export async function openHome(options: TenantHomeOptions, start: Opener): Promise<TenantHome> {
  checkId("tenantId", options?.tenantId);
  checkModel(options?.model);
  const attachmentOptions = readAttachmentOptions(options?.attachments);
  const subAgent = readSubAgent(options?.sandbox);
  let openedAs = 0;
  const opened = request<HomeHandle>((id) => {
    openedAs = id;
    start(id, forAddon(options));
  });
  // Read now, as the addon has, since the caller may go on to change its object.
  const { tenantId, sandbox, onAudit } = options ?? {};
  const agentOptions = { ...options };
  const { customCommands, approve, provider }: SandboxOptions = (typeof sandbox === "object" && sandbox) || {};
  const commands = Array.isArray(customCommands) ? [...customCommands] : [];
  const onProgress = typeof provider === "object" ? provider?.onProgress : undefined;

  const handle = await opened;
  const closing = new AbortController();
  const description = handle.describe();
  const attachments = createAttachments(handle, attachmentOptions, {
    tenantId,
    closing: closing.signal,
    ...description,
  });
  const setting: Setting = {
    ...description,
    attachments,
    tenantId,
    agentOptions,
    closing: closing.signal,
    redact: (text) => handle.redact(text),
    control: controlOf(handle),
    commands: new Map(commands.map((one) => [one.name, one])),
    approval: approve && approvalCommand(approve),
    subAgent,
  };
  if (onAudit) auditListeners.set(openedAs, auditListener(onAudit));
  if (onProgress) startupListeners.set(openedAs, guardHook("onProgress", onProgress));
  const close = async () => {
    closing.abort(new SandboxError("CLOSED", "This home is closed. Call createTenantHome again."));
    await request<void>((id) => handle.close(id));
    auditListeners.delete(openedAs);
    startupListeners.delete(openedAs);
  };
  if (subAgent && !description.machine) {
    await close();
    throw new SandboxError(
      "UNSUPPORTED",
      "sandbox.subAgent runs a real program. Set sandbox.provider, such as docker.",
    );
  }
  return {
    tenantId,
    async openSession(sessionId: string, sessionOptions?: SessionOptions) {
      checkId("The session's id", sessionId);
      const session = await request<SessionHandle>((id) => handle.openSession(id, sessionId));
      return createSession(session, sessionId, setting, sessionOptions);
    },
    audit: createAudit(handle),
    attachments,
    volume: {
      ...fileMethods((...args) => handle.files(...args)),
      remove: (path) => request((id) => handle.remove(id, path)),
      usage: () => request((id) => handle.usage(id)),
    },
    ...createHistory(handle, agentOptions, openHome),
    ...createTransfer(handle, setting.control),
    close,
    [Symbol.asyncDispose]: close,
  };
}

export async function openSession(home: TenantHome, ...args: Parameters<TenantHome["openSession"]>): Promise<Session> {
  if (typeof home?.openSession !== "function") throw invalid("home must be what createTenantHome resolves to.");
  return home.openSession(...args);
}

/** Leaves out the objects that only JavaScript uses, which the addon would copy whole. */
function forAddon(options: unknown): unknown {
  if (!isRecord(options)) return options;
  const { sandbox } = options as { sandbox?: SandboxOptions };
  const own = { model: undefined, attachments: undefined, remote: undefined };
  return { ...options, ...own, sandbox: sandbox?.subAgent == null ? sandbox : withoutSubAgent(sandbox) };
}

/** On the way to UTF-8 all lone surrogates become one character, which would make distinct ids the same. */
function checkId(name: string, id: unknown): void {
  if (typeof id === "string" && !id.isWellFormed()) throw invalid(`${name} must not have a lone surrogate.`);
}
