import { Transform } from "readable-stream";
import type { Bytes } from "../../core/engine";
import { checkString, codedError } from "../../core/errors";
import { host } from "../../core/host";
import { defineHidden } from "../../core/objects";
import { concat, type FastBuffer, inEncoding, toBytes } from "../buffer/buffer";
import type { Done } from "../descriptor-streams";

export const BLOCK_BYTES: Record<string, number> = {
  md5: 64,
  sha1: 64,
  sha224: 64,
  sha256: 64,
  sha384: 128,
  sha512: 128,
};

type Digest = (data: Uint8Array) => Bytes;

function toAlgorithm(name: unknown): string {
  checkString("algorithm", name);
  if (Object.hasOwn(BLOCK_BYTES, name)) return name;
  const algorithm = name.toLowerCase().replace(/^(rsa-)?(sha|md)-?/, "$2");
  if (Object.hasOwn(BLOCK_BYTES, algorithm)) return algorithm;
  throw new Error(`Digest method not supported: ${name}. js-exec has ${Object.keys(BLOCK_BYTES).join(", ")}.`);
}

export function hasher(name: unknown): Digest {
  const algorithm = toAlgorithm(name);
  return (data) => host("hash", { algorithm }, data);
}

/** RFC 2104. */
export function signer(name: unknown, secret: Uint8Array): Digest {
  const digest = hasher(name);
  const key = new Uint8Array(BLOCK_BYTES[toAlgorithm(name)] ?? 0);
  key.set(secret.length > key.length ? digest(secret) : secret);
  const [inner, outer] = [key.map((byte) => byte ^ 0x36), key.map((byte) => byte ^ 0x5c)];
  return (data) => digest(concat([outer, digest(concat([inner, data]))]));
}

/** RFC 8018. */
export function pbkdf2(password: unknown, salt: unknown, rounds: number, length: number, name: unknown): FastBuffer {
  const sign = signer(name, toBytes(password));
  const blocks: Uint8Array[] = [];
  while (blocks.length * (blocks[0]?.length ?? 0) < length) {
    let link = sign(concat([toBytes(salt), Uint8Array.fromHex((blocks.length + 1).toString(16).padStart(8, "0"))]));
    const block = new Uint32Array(link.slice().buffer);
    for (let round = 1; round < rounds; round++) {
      link = sign(link);
      const words = new Uint32Array(link.buffer);
      for (let index = 0; index < block.length; index++) block[index] = (block[index] ?? 0) ^ (words[index] ?? 0);
    }
    blocks.push(new Uint8Array(block.buffer));
  }
  return concat(blocks, length);
}

/** It holds its input until `digest`. */
export class Hash {
  declare push: Transform["push"];
  readonly #digest: Digest;
  #pieces: Uint8Array[] | undefined;

  constructor(digest: Digest, pieces: Uint8Array[] = []) {
    this.#digest = digest;
    this.#pieces = pieces;
  }

  #input(): Uint8Array[] {
    if (!this.#pieces) throw codedError(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
    return this.#pieces;
  }

  update(data: unknown, encoding?: string): this {
    const bytes = toBytes(data, encoding);
    this.#input().push(typeof data === "string" ? bytes : new Uint8Array(bytes));
    return this;
  }

  copy(): Hash {
    return new Hash(this.#digest, [...this.#input()]);
  }

  digest(encoding?: string) {
    const input = concat(this.#input());
    this.#pieces = undefined;
    return inEncoding(this.#digest(input), encoding);
  }

  _transform(chunk: Uint8Array, _: string, done: Done): void {
    this.update(chunk);
    done();
  }

  _flush(done: Done): void {
    this.push(this.copy().digest());
    done();
  }
}

// A hash is also a stream. Setting one up takes longer than most hashing, so it is left until a script needs it.
Object.setPrototypeOf(Hash.prototype, Transform.prototype);
for (const state of ["_readableState", "_writableState"]) {
  Object.defineProperty(Hash.prototype, state, {
    get() {
      Reflect.apply(Transform, this, []);
      return this[state];
    },
    set(value) {
      defineHidden(this, { [state]: value });
    },
  });
}
