// Screenshots of AgentBay's desktop and phone. Some of its sessions give the image, and the others only its address.
import type { CallOptions, Screenshot } from "../../../index.js";
import { SandboxError } from "../../error.js";
import { anySignal } from "../../signal.js";
import { settingOf } from "../../tools.js";
import { checkImageSize, imageOf, REDACTED } from "../driver/bytes.js";
import { providerOf } from "../driver/host.js";
import type { KindContext } from "../kind.js";
import { askTool, callTool, ToolFailure, unreadable } from "./calls.js";
import { workspacePath } from "./files.js";

const STORAGE = /^https:\/\/[a-z\d-]+\.oss-[a-z\d-]+\.aliyuncs\.com$/;

export async function screenshot(context: KindContext, filename: string | undefined, options: CallOptions) {
  const path = filename ? workspacePath(filename) : undefined;
  const bytes = await inline(context, options).catch((thrown) => {
    if (thrown instanceof ToolFailure) return stored(context, options);
    throw thrown;
  });
  const taken: Screenshot = { image: imageOf(bytes), ...(path && { path }) };
  if (path) await context.session.writeFile(path, bytes);
  return taken;
}

async function inline({ session }: KindContext, options: CallOptions): Promise<Buffer> {
  const { data } = await askTool(session, "screenshot", { format: "png" }, options);
  if (typeof data !== "string" || data.includes(REDACTED)) throw unreadable("screenshot");
  return Buffer.from(data, "base64");
}

async function stored({ session, options }: KindContext, { signal }: CallOptions): Promise<Buffer> {
  const address = (await callTool(session, "system_screenshot", {}, { signal })).trim();
  if (!URL.canParse(address)) throw unreadable("system_screenshot");
  // The tool runs on the tenant's machine, which must not choose where this process connects.
  const { origin } = new URL(address);
  if (!STORAGE.test(origin) && !`${providerOf(options).serverUrl}/`.startsWith(`${origin}/`)) {
    throw new SandboxError("BLOCKED", `The screenshot is at ${origin}, which is not AgentBay's storage.`);
  }
  const timeout = AbortSignal.timeout(settingOf(session).limits.timeoutMs);
  try {
    return await download(address, anySignal(signal, timeout));
  } catch (thrown) {
    signal?.throwIfAborted();
    if (thrown instanceof SandboxError) throw thrown;
    throw new SandboxError("PROVIDER_UNREACHABLE", `The screenshot could not be fetched from ${origin}. Try again.`);
  }
}

async function download(address: string, signal: AbortSignal): Promise<Buffer> {
  const { body } = await fetch(address, { redirect: "error", signal });
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of body ?? []) {
    size += piece.length;
    checkImageSize(size);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
