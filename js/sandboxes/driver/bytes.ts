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

/** The first `size` bytes, redacted, in pieces that fit `limits.outputBytes`. `path` may start at /workspace. */
export async function* piecesOf(session: Session, path: string, size: number, signal: AbortSignal | undefined) {
  const step = settingOf(session).limits.outputBytes;
  for (let start = 0; start < size; start += step) {
    const chunks: Buffer[] = [];
    await runScript(session, `tail -c +${start + 1} < "$FILE" | head -c ${Math.min(step, size - start)}`, {
      cwd: "/workspace",
      env: { FILE: path },
      signal,
      onOutputBytes: ({ stream, bytes }) => stream === "stdout" && chunks.push(bytes),
    });
    yield Buffer.concat(chunks);
  }
}

export async function fetchImage(
  session: Session,
  { file, size }: NonNullable<Outcome["image"]>,
  signal: AbortSignal | undefined,
): Promise<SandboxImage> {
  if (!Number.isInteger(size) || size > MOST_IMAGE_BYTES) {
    throw new SandboxError("TOO_LARGE", `The screenshot is over ${MOST_IMAGE_BYTES >> 20} MiB. Take a smaller one.`);
  }
  const pieces: Buffer[] = [];
  for await (const piece of piecesOf(session, file, size, signal)) pieces.push(piece);
  const bytes = Buffer.concat(pieces);
  if (bytes.includes(REDACTED)) {
    throw new SandboxError(
      "BLOCKED",
      "The screenshot's bytes match a secret, as those of a very short one can by chance.",
    );
  }
  return imageOf(bytes.length === size ? bytes : Buffer.of());
}

export function imageOf(bytes: Buffer): SandboxImage {
  const found = SIGNATURES.find(([, signature]) => bytes.subarray(0, signature.length).equals(signature));
  if (found) return { mediaType: found[0], data: bytes.toString("base64") };
  throw new SandboxError("PROVIDER_UNREACHABLE", "The screenshot did not arrive whole. Take it again.");
}
