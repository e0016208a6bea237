// What the browser is never asked to do. The sandbox's proxy judges hosts, but it cannot read https.
import type { Session } from "../../../index.js";
import { invalid, SandboxError } from "../../error.js";
import { piecesOf, REDACTED } from "../driver/bytes.js";
import { runScript } from "../driver/script.js";
import { refuseSecrets } from "../driver/tools.js";

const SCHEMES = ["http:", "https:", "data:"];
const MOST_UPLOAD_BYTES = 100 << 20;

export function checkUrl({ url }: { url?: string }, session: Session): void {
  if (url === undefined || url === "about:blank") return;
  // `localhost:3000` would parse, as an address with the scheme `localhost`.
  if (!URL.canParse(url) || /^[\w.-]+:\d+(\/|$)/.test(url)) {
    throw invalid("url must be a whole address, such as https://example.com/page.");
  }
  const { protocol, href } = new URL(url);
  if (!SCHEMES.includes(protocol)) {
    throw new SandboxError("BLOCKED", `The browser does not open ${protocol} addresses. Use http or https.`);
  }
  // Parsing drops tabs and line breaks, which could have split a secret.
  refuseSecrets(session, url, href);
}

export async function checkUploads({ paths }: { paths: string[] }, session: Session, signal: AbortSignal | undefined) {
  for (const path of paths) {
    if (await holdsSecret(session, path, signal)) {
      throw new SandboxError("BLOCKED", `${path} holds a secret, and cannot be uploaded. Upload a copy without it.`);
    }
  }
}

/** Reading it as the session does also refuses a protected file. */
async function holdsSecret(session: Session, path: string, signal: AbortSignal | undefined): Promise<boolean> {
  try {
    return (await session.readFileBytes(path)).includes(REDACTED);
  } catch (thrown) {
    if ((thrown as SandboxError).code !== "TOO_LARGE") throw thrown;
  }
  const file = path.replace(/^\/workspace\/+/, "");
  const { stdout } = await runScript(session, 'wc -c < "$FILE"', { cwd: "/workspace", env: { FILE: file }, signal });
  const size = Number.parseInt(stdout, 10);
  if (!(size <= MOST_UPLOAD_BYTES)) {
    throw new SandboxError("TOO_LARGE", `${path} is over ${MOST_UPLOAD_BYTES >> 20} MiB. Upload a smaller file.`);
  }
  for await (const piece of piecesOf(session, file, size, signal)) if (!piece) return true;
  return false;
}
