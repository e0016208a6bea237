// Reads a file of any size out of a sandbox. It comes as raw bytes, so the redactor sees it as it is: in a megabyte of
// base64, the shape of a key turns up by chance.
import type { SandboxImage, Session } from "../../../index.js";
import { SandboxError } from "../../error.js";
import { settingOf } from "../../tools.js";
import type { Outcome } from "../inside/protocol.js";
import { runScript } from "./script.js";

export const REDACTED = "***REDACTED***";

const MOST_IMAGE_BYTES = 20 << 20;
const SIGNATURES = [
  ["image/png", Buffer.from("89504e470d0a1a0a", "hex")],
  ["image/jpeg", Buffer.from("ffd8ff", "hex")],
] as const;

/** Each piece of a file is read with this much of the next, so that a secret that lies across both is seen. */
const MOST_OVERLAP = 16 << 10;

/**
 * The first `size` bytes of a file, in pieces. `path` may start at /workspace. A piece is `undefined` if it holds a
 * secret, and short if the file is.
 */
export async function* piecesOf(session: Session, path: string, size: number, signal: AbortSignal | undefined) {
  // Towards the limit, a byte that is not text counts as the 3 of the character that replaces it.
  const room = Math.ceil(settingOf(session).limits.outputBytes / 3) - 1;
  const step = Math.max(room - MOST_OVERLAP, Math.ceil(room / 2));
  for (let start = 0; start < size; start += step) {
    const chunks: Buffer[] = [];
    await runScript(session, `tail -c +${start + 1} < "$FILE" | head -c ${Math.min(room, size - start)}`, {
      cwd: "/workspace",
      env: { FILE: path },
      signal,
      onOutputBytes: ({ stream, bytes }) => stream === "stdout" && chunks.push(bytes),
    });
    const bytes = Buffer.concat(chunks);
    yield bytes.includes(REDACTED) ? undefined : bytes.subarray(0, step);
  }
}

export async function fetchImage(
  session: Session,
  { file, size }: NonNullable<Outcome["image"]>,
  signal: AbortSignal | undefined,
): Promise<SandboxImage> {
  checkImageSize(size);
  const pieces: Buffer[] = [];
  for await (const piece of piecesOf(session, file, size, signal)) {
    if (!piece) throw new SandboxError("BLOCKED", "The screenshot's bytes match a secret, as a very short one's can.");
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  return imageOf(bytes.length === size ? bytes : Buffer.of());
}

export function checkImageSize(size: number): void {
  if (Number.isInteger(size) && size <= MOST_IMAGE_BYTES) return;
  throw new SandboxError("TOO_LARGE", `The screenshot is over ${MOST_IMAGE_BYTES >> 20} MiB. Take a smaller one.`);
}

export function imageOf(bytes: Buffer): SandboxImage {
  const found = SIGNATURES.find(([, signature]) => bytes.subarray(0, signature.length).equals(signature));
  if (found) return { mediaType: found[0], data: bytes.toString("base64") };
  throw new SandboxError("PROVIDER_UNREACHABLE", "The screenshot did not arrive whole. Take it again.");
}
