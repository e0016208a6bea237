import { checkInteger, outOfRange } from "../../core/errors";
import { host } from "../../core/host";
import { asBuffer, type FastBuffer, MAX_LENGTH, toBytes } from "../buffer/buffer";

/** Six bytes, as in Node. */
const WIDEST_RANGE = 2 ** 48;

export function randomBytes(length: unknown): FastBuffer {
  checkInteger("size", length, 0, MAX_LENGTH);
  return asBuffer(host("random", { length }));
}

export function randomFill<T extends ArrayBufferView>(target: T, offset = 0, size?: number): T {
  const bytes = toBytes(target, undefined, "buf");
  bytes.set(randomBytes(size ?? bytes.length - offset), offset);
  return target;
}

export function randomInt(first: number, second?: number): number {
  const [least, bound] = second === undefined ? [0, first] : [first, second];
  checkInteger("min", least, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  if (bound <= least) throw outOfRange("max", `greater than the value of "min" (${least})`, bound);
  checkInteger("max", bound, least, least + WIDEST_RANGE - 1);
  const range = bound - least;
  // Drawing again past the last whole multiple keeps every value equally likely.
  for (;;) {
    const drawn = Number.parseInt(randomBytes(6).toHex(), 16);
    if (drawn < WIDEST_RANGE - (WIDEST_RANGE % range)) return least + (drawn % range);
  }
}

export function randomUUID(): string {
  const digits = randomBytes(16).toHex();
  const variant = "89ab"[Number.parseInt(digits.charAt(16), 16) % 4];
  return digits.replace(/(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${variant}$4-`);
}
