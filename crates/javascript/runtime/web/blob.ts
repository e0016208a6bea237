import { ReadableStream } from "web-streams-polyfill";
import type { Bytes } from "../core/engine";
import { showAs } from "../core/objects";
import { concat, toBytes } from "../node/buffer/buffer";
import { utf8 } from "../node/buffer/encodings";

export function isBinary(value: unknown): value is ArrayBuffer | ArrayBufferView {
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value);
}

export function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  return ReadableStream.from(bytes.length > 0 ? [new Uint8Array(bytes)] : []);
}

const contents = new WeakMap<object, Uint8Array>();

/** Of a Blob, of binary data, or else of the value as text. */
export function bytesOf(part: unknown): Uint8Array {
  return contents.get(part as object) ?? toBytes(isBinary(part) ? part : String(part));
}

export class Blob {
  readonly type: string;

  constructor(parts: Iterable<unknown> = [], { type = "" } = {}) {
    contents.set(this, concat(Array.from(parts, bytesOf)));
    this.type = type.toLowerCase();
  }

  get size(): number {
    return bytesOf(this).length;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([bytesOf(this).subarray(start, end)], { type });
  }

  async bytes(): Promise<Bytes> {
    return new Uint8Array(bytesOf(this));
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return utf8.decode(bytesOf(this));
  }

  stream(): ReadableStream<Uint8Array> {
    return streamOf(bytesOf(this));
  }
}
showAs(Blob, ["size", "type"]);

export class File extends Blob {
  readonly lastModified: number;

  constructor(
    parts: Iterable<unknown>,
    readonly name: string,
    options: { type?: string; lastModified?: number } = {},
  ) {
    super(parts, options);
    this.lastModified = options.lastModified ?? Date.now();
  }
}
showAs(File, ["size", "type", "name", "lastModified"]);
