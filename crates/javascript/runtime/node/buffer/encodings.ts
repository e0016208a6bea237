// The encodings that Node.js knows.
import { type Bytes, engine } from "../../core/engine";
import { codedError } from "../../core/errors";

interface Codec {
  encode(text: string): Bytes;
  decode(bytes: Uint8Array): string;
}

/** How many arguments one call of `String.fromCharCode` is given. */
const RUN = 8192;

function fromCodeUnits(units: Uint8Array | Uint16Array): string {
  let text = "";
  for (let start = 0; start < units.length; start += RUN) {
    text += Reflect.apply(String.fromCharCode, null, units.subarray(start, start + RUN));
  }
  return text;
}

function fillWithCodeUnits<Units extends Uint8Array | Uint16Array>(units: Units, text: string): Units {
  for (let index = 0; index < text.length; index++) units[index] = text.charCodeAt(index);
  return units;
}

function fromBase64(text: string): Bytes {
  try {
    return Uint8Array.fromBase64(text);
  } catch {
    return fromUntidyBase64(text);
  }
}

/** As Node does, it takes either alphabet, skips what is in neither, and stops at the padding. */
function fromUntidyBase64(text: string): Bytes {
  const padding = text.indexOf("=");
  const digits = (padding < 0 ? text : text.slice(0, padding))
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^A-Za-z0-9+/]+/g, "");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

function fromHex(text: string): Bytes {
  const invalid = text.search(/[^0-9a-fA-F]/);
  return Uint8Array.fromHex(text.slice(0, (invalid < 0 ? text.length : invalid) & ~1));
}

export const utf8: Codec = { encode: (text) => engine.encodeUtf8(text.toWellFormed()), decode: engine.decodeUtf8 };
const latin1: Codec = {
  encode: (text) => fillWithCodeUnits(new Uint8Array(text.length), text),
  decode: fromCodeUnits,
};
const utf16le: Codec = {
  encode: (text) => new Uint8Array(fillWithCodeUnits(new Uint16Array(text.length), text).buffer),
  decode: (bytes) => fromCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};

const CODECS = new Map<string, Codec>([
  ["utf8", utf8],
  ["utf-8", utf8],
  ["latin1", latin1],
  ["binary", latin1],
  ["ascii", { ...latin1, decode: (bytes) => fromCodeUnits(bytes.map((byte) => byte & 0x7f)) }],
  ["utf16le", utf16le],
  ["utf-16le", utf16le],
  ["ucs2", utf16le],
  ["ucs-2", utf16le],
  ["hex", { encode: fromHex, decode: (bytes) => bytes.toHex() }],
  ["base64", { encode: fromBase64, decode: (bytes) => bytes.toBase64() }],
  [
    "base64url",
    { encode: fromBase64, decode: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }) },
  ],
]);

export function isEncoding(name: unknown): name is string {
  return typeof name === "string" && CODECS.has(name.toLowerCase());
}

export function codec(name?: unknown): Codec {
  const found = name ? CODECS.get(String(name).toLowerCase()) : utf8;
  if (!found) throw codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
  return found;
}

export function isUtf8(bytes: Uint8Array): boolean {
  const text = utf8.decode(bytes);
  if (!text.includes("\ufffd")) return text.isWellFormed();
  return utf8.encode(text).toHex() === bytes.toHex();
}
