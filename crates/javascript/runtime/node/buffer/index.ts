import { MAX_LENGTH } from "./buffer";

export { Blob, File } from "../../web/blob";
export { Buffer, INSPECT_MAX_BYTES, MAX_LENGTH as kMaxLength } from "./buffer";
export { isUtf8 } from "./encodings";

export const { atob, btoa } = globalThis;
export const kStringMaxLength = 2 ** 30 - 1;
export const constants = { MAX_LENGTH, MAX_STRING_LENGTH: kStringMaxLength };

export function isAscii(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte < 0x80);
}
