import { absent, codedError, unavailable } from "../../core/errors";
import { settleLater, withCallback } from "../../core/loop";
import { inEncoding, toBytes } from "../buffer/buffer";
import { BLOCK_BYTES, Hash, hasher, pbkdf2, signer } from "./hash";
import { randomBytes, randomFill, randomInt, randomUUID } from "./random";

type Named = string | { name: string };

const ADVICE = "It has hashes, HMAC, PBKDF2 and random values.";
const ABSENT =
  "createCipheriv createDecipheriv createSign createVerify createECDH createDiffieHellman createPrivateKey " +
  "createPublicKey createSecretKey generateKey generateKeySync generateKeyPair generateKeyPairSync hkdf hkdfSync " +
  "privateDecrypt privateEncrypt publicDecrypt publicEncrypt scrypt scryptSync sign verify X509Certificate";

function nameOf(algorithm: Named): string {
  return typeof algorithm === "string" ? algorithm : algorithm.name;
}

function timingSafeEqual(first: unknown, second: unknown): boolean {
  const [left, right] = [toBytes(first), toBytes(second)];
  if (left.length !== right.length) {
    throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return left.reduce((difference, byte, index) => difference | (byte ^ (right[index] ?? 0)), 0) === 0;
}

/** For HMAC, the one algorithm with keys that there is. */
class CryptoKey {
  readonly type = "secret";
  readonly #sign;

  constructor(
    readonly algorithm: { name: string; hash: Named },
    secret: unknown,
  ) {
    if (algorithm.name !== "HMAC") throw unavailable(`A key for ${nameOf(algorithm)}`, ADVICE);
    this.#sign = signer(nameOf(algorithm.hash), toBytes(secret));
  }

  static sign(key: CryptoKey, data: unknown): ArrayBuffer {
    return key.#sign(toBytes(data)).buffer;
  }
}

const subtle = {
  digest: (algorithm: Named, data: unknown) => settleLater(() => hasher(nameOf(algorithm))(toBytes(data)).buffer),
  importKey: (_format: string, secret: unknown, algorithm: CryptoKey["algorithm"]) =>
    settleLater(() => new CryptoKey(algorithm, secret)),
  sign: (_: Named, key: CryptoKey, data: unknown) => settleLater(() => CryptoKey.sign(key, data)),
  verify: (_: Named, key: CryptoKey, signature: ArrayBuffer, data: unknown) =>
    settleLater(() => {
      const expected = CryptoKey.sign(key, data);
      return expected.byteLength === signature.byteLength && timingSafeEqual(expected, signature);
    }),
  ...absent("crypto.subtle", "encrypt decrypt generateKey exportKey deriveKey deriveBits wrapKey unwrapKey", ADVICE),
};

export const webcrypto = { subtle, randomUUID, getRandomValues: (target: ArrayBufferView) => randomFill(target) };

function withOptionalCallback(work: (...args: never[]) => unknown) {
  return (...args: never[]) => (typeof args.at(-1) === "function" ? withCallback(work)(...args) : work(...args));
}

export const crypto = {
  createHash: (algorithm: string) => new Hash(hasher(algorithm)),
  createHmac: (algorithm: string, key: unknown) => new Hash(signer(algorithm, toBytes(key, "utf8", "key"))),
  hash: (algorithm: string, data: unknown, encoding = "hex") => inEncoding(hasher(algorithm)(toBytes(data)), encoding),
  getHashes: () => Object.keys(BLOCK_BYTES),
  pbkdf2Sync: pbkdf2,
  pbkdf2: withCallback(pbkdf2),
  randomBytes: withOptionalCallback(randomBytes),
  randomInt: withOptionalCallback(randomInt),
  randomFillSync: randomFill,
  randomFill: withCallback(randomFill),
  timingSafeEqual,
  webcrypto,
  ...webcrypto,
  ...absent("crypto", ABSENT, ADVICE),
};
