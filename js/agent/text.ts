// Text as editors save it.
import { isUtf8 } from "node:buffer";

/** The text of a document in UTF-8, or in UTF-16 with a byte order mark, which is what Windows PowerShell writes. */
export function decodeDocument(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  return isUtf8(bytes) ? new TextDecoder().decode(bytes) : undefined;
}

/** A string if the file is text, and its bytes if not. Either way it is stored as the same bytes. */
export function textOrBytes(bytes: Buffer): string | Buffer {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : bytes;
}
