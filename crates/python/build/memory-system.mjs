// As much of WASI as the preparation needs, over files in memory. Its clock and its random bytes are fixed, so that a
// build gives the same guest each time and the compiled one in the cache stays valid.
import { writeSync } from "node:fs";

const [NO_SUCH_FILE, NOT_SUPPORTED] = [44, 58];
const REGULAR_FILE = 4;
const [CREATE, TRUNCATE] = [1, 8];
const ROOT = 3;
/** The guest's own memory, as /proc/self/mem is on Linux. */
const MEMORY_FILE = "/build/memory";

export class MemorySystem {
  #argv;
  #memory;
  #open = [{}, {}, {}, { path: "/" }];

  /** `files` maps absolute paths to Buffers, and changes as the guest writes. */
  constructor(argv, files) {
    this.#argv = argv;
    this.files = files;
  }

  async instantiate(wasm) {
    const calls = this.#calls();
    const imports = new Proxy({}, { get: (_, name) => (calls[name] ? succeedByDefault(calls[name]) : refuse) });
    const { instance } = await WebAssembly.instantiate(wasm, { wasi_snapshot_preview1: imports, bashkit: imports });
    this.#memory = instance.exports.memory;
    return instance.exports;
  }

  get #bytes() {
    return Buffer.from(this.#memory.buffer);
  }

  #calls() {
    return {
      args_sizes_get: (count, size) => {
        this.#put32(count, this.#argv.length);
        this.#put32(size, this.#argv.join("\0").length + 1);
      },
      args_get: (list, start) => {
        let next = start;
        for (const [index, word] of this.#argv.entries()) {
          this.#put32(list + 4 * index, next);
          next += this.#bytes.write(`${word}\0`, next);
        }
      },
      environ_sizes_get: () => {},
      environ_get: () => {},
      clock_time_get: (_clock, _precision, result) => this.#put64(result, 10n ** 18n),
      random_get: (start, length) => void this.#bytes.fill(1, start, start + length),
      path_filestat_get: (_fd, _flags, start, length, result) => this.#stat(this.#path(start, length), result),
      path_open: (_fd, _flags, start, length, how, _rights, _inherited, _fdFlags, result) => {
        const path = this.#path(start, length);
        if (how & TRUNCATE || (how & CREATE && !this.#content(path))) this.files[path] = Buffer.alloc(0);
        if (!this.#content(path)) return NO_SUCH_FILE;
        this.#put32(result, this.#open.push({ path, offset: 0 }) - 1);
      },
      fd_close: () => {},
      fd_fdstat_get: (_fd, result) => void this.#bytes.fill(0, result, result + 8).fill(255, result + 8, result + 24),
      fd_filestat_get: (fd, result) => (fd < ROOT ? 0 : this.#stat(this.#open[fd].path, result)),
      fd_filestat_set_size: (fd, size) => {
        const { path } = this.#open[fd];
        this.files[path] = Buffer.concat([this.files[path]], Number(size));
      },
      fd_tell: (fd, result) => this.#seek(fd, 0n, 1, result),
      fd_seek: (...args) => this.#seek(...args),
      fd_read: (...args) => this.#transfer(this.#read, ...args),
      fd_write: (...args) => this.#transfer(this.#write, ...args),
    };
  }

  #content(path) {
    return path === MEMORY_FILE ? this.#bytes : this.files[path];
  }

  #path(start, length) {
    return `/${this.#bytes.toString("utf8", start, start + length)}`;
  }

  #stat(path, result) {
    if (!this.#content(path)) return NO_SUCH_FILE;
    this.#bytes.fill(0, result, result + 64)[result + 16] = REGULAR_FILE;
    this.#put64(result + 32, this.#content(path).length);
  }

  #seek(fd, step, whence, result) {
    if (fd < ROOT) return NOT_SUPPORTED;
    const file = this.#open[fd];
    file.offset = [0, file.offset, this.#content(file.path).length][whence] + Number(step);
    this.#put64(result, file.offset);
  }

  /** Moves the first buffer of the list that is not empty. The guest comes back for the rest. */
  #transfer(move, fd, list, count, result) {
    const buffers = Array.from({ length: count }, (_, index) => {
      const [start, length] = [0, 4].map((field) => this.#bytes.readUInt32LE(list + 8 * index + field));
      return this.#bytes.subarray(start, start + length);
    });
    const moved = move.call(this, this.#open[fd], buffers.find(({ length }) => length > 0) ?? Buffer.alloc(0));
    this.#open[fd].offset += moved;
    this.#put32(result, moved);
  }

  #read({ path, offset }, buffer) {
    return this.#content(path).subarray(offset).copy(buffer);
  }

  #write({ path, offset }, buffer) {
    if (!path) return writeSync(process.stderr.fd, buffer);
    const end = offset + buffer.length;
    if (end > this.#content(path).length) this.files[path] = Buffer.concat([this.files[path]], end);
    return buffer.copy(this.#content(path), offset);
  }

  #put32(address, value) {
    this.#bytes.writeUInt32LE(value, address);
  }

  #put64(address, value) {
    this.#bytes.writeBigUInt64LE(BigInt(value), address);
  }
}

function succeedByDefault(call) {
  return (...args) => call(...args) ?? 0;
}

function refuse() {
  return NOT_SUPPORTED;
}
