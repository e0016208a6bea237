import { TransformStream } from "web-streams-polyfill";
import type { Bytes } from "../core/engine";
import { codedError } from "../core/errors";
import { asBuffer, concat, toBytes } from "../node/buffer/buffer";
import { codec, isUtf8, utf8 } from "../node/buffer/encodings";

const LABELS: Record<string, string[]> = {
  "utf-8": ["utf8", "unicode-1-1-utf-8"],
  "utf-16le": ["utf-16", "ucs-2"],
  "utf-16be": [],
  "windows-1252": ["cp1252", "latin1", "iso-8859-1", "ascii", "us-ascii"],
};
/** What windows-1252 has at 0x80 to 0x9f. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(text: unknown = ""): Bytes {
    return utf8.encode(String(text));
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    const written = asBuffer(target).write(text);
    return { read: utf8.decode(target.subarray(0, written)).length, written };
  }
}

/** How many bytes at the end are the start of a character that has yet to come. */
function unfinishedLength(bytes: Uint8Array, encoding: string): number {
  if (encoding.startsWith("utf-16")) {
    const odd = bytes.length % 2;
    const high = bytes[bytes.length - odd - (encoding === "utf-16le" ? 1 : 2)] ?? 0;
    return odd + ((high & 0xfc) === 0xd8 ? 2 : 0);
  }
  for (let count = 1; encoding === "utf-8" && count <= 3; count++) {
    const byte = bytes.at(-count) ?? 0;
    if ((byte & 0xc0) !== 0x80) return Math.clz32(~(byte << 24)) > count ? count : 0;
  }
  return 0;
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #unfinished: Uint8Array = new Uint8Array();
  #isAtStart = true;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    const wanted = label.trim().toLowerCase();
    const encoding = Object.keys(LABELS).find((name) => name === wanted || LABELS[name]?.includes(wanted));
    if (!encoding)
      throw codedError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.encoding = encoding;
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(input: unknown = "", { stream = false } = {}): string {
    const given = toBytes(input, undefined, "input");
    const bytes = this.#unfinished.length > 0 ? concat([this.#unfinished, given]) : given;
    const end = bytes.length - (stream ? unfinishedLength(bytes, this.encoding) : 0);
    this.#unfinished = new Uint8Array(bytes.subarray(end));
    const text = this.#decodeWhole(bytes.subarray(0, end));
    const hasMark = this.#isAtStart && !this.ignoreBOM && text.startsWith("\ufeff");
    this.#isAtStart = !stream || (this.#isAtStart && text === "");
    return hasMark ? text.slice(1) : text;
  }

  #decodeWhole(bytes: Uint8Array): string {
    if (this.encoding === "windows-1252") {
      const latin1 = codec("latin1").decode(bytes);
      return latin1.replace(/[\x80-\x9f]/g, (control) => WINDOWS_1252.charAt(control.charCodeAt(0) - 0x80));
    }
    if (this.encoding === "utf-16be") return codec("utf16le").decode(concat([bytes], bytes.length & ~1).swap16());
    if (this.fatal && this.encoding === "utf-8" && !isUtf8(bytes)) {
      throw codedError(
        TypeError,
        "ERR_ENCODING_INVALID_ENCODED_DATA",
        "The encoded data was not valid for encoding utf-8",
      );
    }
    return codec(this.encoding).decode(bytes);
  }
}

export class TextDecoderStream extends TransformStream<Uint8Array, string> {
  constructor(label?: string, options?: object) {
    const decoder = new TextDecoder(label, options);
    const pass = (text: string, controller: { enqueue(text: string): void }) => void (text && controller.enqueue(text));
    super({
      transform: (chunk, controller) => pass(decoder.decode(chunk, { stream: true }), controller),
      flush: (controller) => pass(decoder.decode(), controller),
    });
  }
}

export class TextEncoderStream extends TransformStream<string, Uint8Array> {
  constructor() {
    super({ transform: (chunk, controller) => controller.enqueue(utf8.encode(String(chunk))) });
  }
}
