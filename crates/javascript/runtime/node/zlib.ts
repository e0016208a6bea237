import { Transform } from "readable-stream";
import { absent } from "../core/errors";
import { host } from "../core/host";
import { callBackLater, withCallback } from "../core/loop";
import type { Dictionary } from "../core/objects";
import { asBuffer, concat, toBytes } from "./buffer/buffer";

type Options = { level?: number };
type Codec = (data: unknown, options?: Options) => Uint8Array;

const DEFAULT_LEVEL = 6;
/** Where a gzip header names the system that made it, and the number for Unix. */
const GZIP_SYSTEM = { offset: 9, unix: 3 };

function compressor(format: string): Codec {
  return (data, { level = -1 } = {}) => {
    const packed = host(
      "compress",
      { format, level: level < 0 ? DEFAULT_LEVEL : level },
      toBytes(data, "utf8", "buffer"),
    );
    if (format === "gzip") packed[GZIP_SYSTEM.offset] = GZIP_SYSTEM.unix;
    return asBuffer(packed);
  };
}

function zlibError(cause: string): Error {
  if (/end of file|incomplete/.test(cause)) {
    return Object.assign(new Error("unexpected end of file"), { errno: -5, code: "Z_BUF_ERROR" });
  }
  const message = cause.includes("header") ? "incorrect header check" : cause;
  return Object.assign(new Error(message), { errno: -3, code: "Z_DATA_ERROR" });
}

function decompressor(format?: string): Codec {
  return (data) => {
    const bytes = toBytes(data, "utf8", "buffer");
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
    if (format === "gzip" && !isGzip && bytes.length > 1) throw zlibError("header");
    try {
      return asBuffer(host("decompress", { format: format ?? (isGzip ? "gzip" : "zlib") }, bytes));
    } catch (failure) {
      throw typeof failure === "string" ? zlibError(failure) : failure;
    }
  };
}

/** It gives its output once all of its input has come. */
function asStream(codec: Codec, options?: Options): Transform {
  const pieces: Uint8Array[] = [];
  return new Transform({
    transform(chunk, _, done) {
      pieces.push(chunk);
      done();
    },
    flush: (done) => callBackLater(() => codec(concat(pieces), options), done),
  });
}

const CODECS = {
  gzip: compressor("gzip"),
  deflate: compressor("zlib"),
  deflateRaw: compressor("raw"),
  gunzip: decompressor("gzip"),
  inflate: decompressor("zlib"),
  inflateRaw: decompressor("raw"),
  unzip: decompressor(),
};

const BROTLI = ["Compress", "Decompress"].map((way) => `brotli${way} brotli${way}Sync createBrotli${way}`).join(" ");
const zlib: Dictionary = {
  constants: { Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1 },
  ...absent("zlib", BROTLI, "Use gzip or deflate."),
};
for (const [name, codec] of Object.entries(CODECS)) {
  zlib[`${name}Sync`] = codec;
  zlib[name] = withCallback(codec);
  zlib[`create${name.charAt(0).toUpperCase()}${name.slice(1)}`] = (options?: Options) => asStream(codec, options);
}

export default zlib;
