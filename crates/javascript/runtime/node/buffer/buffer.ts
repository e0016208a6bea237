import type { Bytes } from "../../core/engine";
import { invalidType, invalidValue, outOfRange } from "../../core/errors";
import { CUSTOM_INSPECT, defineHidden, isObject } from "../../core/objects";
import { hexPairs } from "../../inspect/shapes";
import { codec, isEncoding } from "./encodings";
import { numberMethods } from "./numbers";

export const MAX_LENGTH = 2 ** 31 - 1;
export const INSPECT_MAX_BYTES = 50;

type Needle = string | number | Uint8Array;

const { fill, indexOf, lastIndexOf } = Uint8Array.prototype;

function compare(first: Uint8Array, second: Uint8Array): number {
  const index = first.findIndex((byte, index) => byte !== second[index]);
  return Math.sign(index < 0 ? first.length - second.length : (first[index] ?? 0) - (second[index] ?? -1));
}

function search(bytes: Uint8Array, needle: Needle, from: unknown, encoding: unknown, step: 1 | -1): number {
  if (typeof from === "string") return search(bytes, needle, undefined, from, step);
  const find = step === 1 ? indexOf : lastIndexOf;
  const given = Number(from ?? (step === 1 ? 0 : bytes.length));
  const start = given < 0 ? Math.max(0, bytes.length + given) : given;
  const wanted = typeof needle === "number" ? Uint8Array.of(needle) : toBytes(needle, encoding, "value");
  const [first] = wanted;
  if (first === undefined) return Math.min(start, bytes.length);
  for (let at = find.call(bytes, first, start); at >= 0; at = at + step < 0 ? -1 : find.call(bytes, first, at + step)) {
    if (wanted.every((byte, index) => byte === bytes[at + index])) return at;
  }
  return -1;
}

function swap<T extends Uint8Array>(bytes: T, size: number): T {
  if (bytes.length % size !== 0) throw new RangeError(`Buffer size must be a multiple of ${size * 8}-bits`);
  for (let start = 0; start < bytes.length; start += size) bytes.subarray(start, start + size).reverse();
  return bytes;
}

/** What every Buffer is. Scripts know it by the function below, which takes more kinds of argument. */
export class FastBuffer extends Uint8Array {
  override toString(encoding?: unknown, start = 0, end = this.length): string {
    return codec(encoding).decode(this.subarray(Math.max(0, start), Math.max(0, end)));
  }

  toJSON(): { type: "Buffer"; data: number[] } {
    return { type: "Buffer", data: Array.from(this) };
  }

  override subarray(start = 0, end = this.length): FastBuffer {
    const clamp = (index: number) => (index < 0 ? Math.max(0, this.length + index) : Math.min(index, this.length)) | 0;
    return new FastBuffer(this.buffer, this.byteOffset + clamp(start), Math.max(0, clamp(end) - clamp(start)));
  }

  override slice(start?: number, end?: number): FastBuffer {
    return this.subarray(start, end);
  }

  equals(other: Uint8Array): boolean {
    return this.length === other.length && compare(this, other) === 0;
  }

  compare(target: Uint8Array, targetStart?: number, targetEnd?: number, start?: number, end?: number): number {
    return compare(this.subarray(start, end), target.subarray(targetStart, targetEnd));
  }

  copy(target: Uint8Array, targetStart = 0, start = 0, end = this.length): number {
    const piece = this.subarray(start, end).subarray(0, Math.max(0, target.length - targetStart));
    if (piece.length > 0) target.set(piece, targetStart);
    return piece.length;
  }

  /** An offset and a length may come before the encoding. */
  write(text: string, ...rest: unknown[]): number {
    const [offset = 0, room = this.length] = rest.filter((argument) => typeof argument === "number");
    const encoding = rest.find((argument) => typeof argument === "string");
    const bytes = codec(encoding).encode(text);
    let length = Math.max(0, Math.min(bytes.length, room, this.length - offset));
    // Only whole characters are written.
    while (codec(encoding) === codec("utf8") && ((bytes[length] ?? 0) & 0xc0) === 0x80) length--;
    this.set(bytes.subarray(0, length), offset);
    return length;
  }

  /** A start and an end may come before the encoding. */
  override fill(value: Needle, ...rest: unknown[]): this {
    const [start = 0, end = this.length] = rest.filter((argument) => typeof argument === "number");
    const isPattern = typeof value === "string" || ArrayBuffer.isView(value);
    const pattern = isPattern ? toBytes(value, rest.find(isEncoding), "value") : [Number(value)];
    if (pattern.length <= 1) fill.call(this, pattern[0] ?? 0, start, end);
    else for (let index = start; index < end; index++) this[index] = pattern[(index - start) % pattern.length] ?? 0;
    return this;
  }

  override indexOf(needle: Needle, from?: unknown, encoding?: string): number {
    return search(this, needle, from, encoding, 1);
  }

  override lastIndexOf(needle: Needle, from?: unknown, encoding?: string): number {
    return search(this, needle, from, encoding, -1);
  }

  override includes(needle: Needle, from?: unknown, encoding?: string): boolean {
    return this.indexOf(needle, from, encoding) >= 0;
  }

  swap16(): this {
    return swap(this, 2);
  }

  swap32(): this {
    return swap(this, 4);
  }

  swap64(): this {
    return swap(this, 8);
  }

  [CUSTOM_INSPECT](): string {
    return `<Buffer ${hexPairs(this, INSPECT_MAX_BYTES)}>`;
  }
}

/** A Buffer on the same memory. */
export function asBuffer(view: ArrayBufferView): FastBuffer {
  return new FastBuffer(view.buffer as ArrayBuffer, view.byteOffset, view.byteLength);
}

/** The bytes of a string or of any view, for an argument called `name`. */
export function toBytes(data: unknown, encoding?: unknown, name = "data"): Bytes {
  if (typeof data === "string") return codec(encoding).encode(data);
  if (ArrayBuffer.isView(data)) return asBuffer(data);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

/** Text if there is an encoding, as Node's functions return it. */
export function inEncoding(bytes: Uint8Array, encoding?: unknown): string | FastBuffer {
  return encoding && encoding !== "buffer" ? codec(encoding).decode(bytes) : asBuffer(bytes);
}

function from(value: unknown, encodingOrOffset?: unknown, length?: number): FastBuffer {
  if (typeof value === "string" || value instanceof String) return asBuffer(toBytes(String(value), encodingOrOffset));
  if (value instanceof ArrayBuffer || value instanceof SharedArrayBuffer) {
    return new FastBuffer(value as ArrayBuffer, Number(encodingOrOffset ?? 0), length);
  }
  if (isObject(value) && typeof value.length === "number") return new FastBuffer(value as unknown as number[]);
  if (isObject(value) && value.type === "Buffer" && Array.isArray(value.data)) return new FastBuffer(value.data);
  const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw invalidType("first argument", expected, value);
}

function alloc(size: unknown, filler?: Needle, encoding?: string): FastBuffer {
  if (typeof size !== "number") throw invalidType("size", "of type number", size);
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange("size", `>= 0 && <= ${MAX_LENGTH}`, size);
  return filler ? new FastBuffer(size).fill(filler, encoding) : new FastBuffer(size);
}

export function concat(list: readonly Uint8Array[], totalLength?: number): FastBuffer {
  if (!Array.isArray(list)) throw invalidType("list", "an instance of Array", list);
  const joined = new FastBuffer(totalLength ?? list.reduce((sum, piece) => sum + (piece?.length ?? 0), 0));
  let offset = 0;
  for (const [index, piece] of list.entries()) {
    if (!(piece instanceof Uint8Array))
      throw invalidType(`list[${index}]`, "an instance of Buffer or Uint8Array", piece);
    const part = offset + piece.length > joined.length ? piece.subarray(0, joined.length - offset) : piece;
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

export function checkEncoding(encoding: unknown): void {
  if (encoding && encoding !== "buffer" && !isEncoding(encoding)) {
    throw invalidValue("encoding", encoding, "is invalid encoding");
  }
}

export function Buffer(value: unknown, encodingOrOffset?: unknown, length?: number): FastBuffer {
  return typeof value === "number" ? alloc(value) : from(value, encodingOrOffset, length);
}

Buffer.prototype = FastBuffer.prototype;
Object.assign(Buffer.prototype, numberMethods);
defineHidden(Buffer.prototype, { constructor: Buffer, toLocaleString: FastBuffer.prototype.toString });
Object.assign(Buffer, {
  poolSize: 8192,
  from,
  of: (...bytes: number[]) => from(bytes),
  alloc,
  allocUnsafe: (size: number) => alloc(size),
  allocUnsafeSlow: (size: number) => alloc(size),
  isBuffer: (value: unknown) => value instanceof FastBuffer,
  compare,
  isEncoding,
  concat,
  byteLength: (value: unknown, encoding?: string) => toBytes(value, isEncoding(encoding) && encoding, "string").length,
});
Object.setPrototypeOf(Buffer, Uint8Array);
