// Makes a WebAssembly module start with the memory that a running instance of it has reached.

const HEADER_BYTES = 8;
const PAGE_BYTES = 65536;
const BLOCK_BYTES = 4096;
const [MEMORY, GLOBAL, START, DATA, DATA_COUNT] = [5, 6, 8, 11, 12];
const [ACTIVE, HAS_MAXIMUM, I32_CONST, END] = [0, 1, 0x41, 0x0b];

/**
 * `wasm` with `memory` as its initial data. Globals and tables are not saved, so take it between two calls, when the
 * stack pointer is back at its start.
 * @param {Buffer} wasm
 * @param {WebAssembly.Memory} memory
 * @param {{ stackPointer?: number }} [options] Another start for the stack.
 */
export function snapshot(wasm, memory, { stackPointer } = {}) {
  const segments = dataSegments(Buffer.from(memory.buffer));
  const rewrite = {
    [MEMORY]: (body) => withMinimum(body, memory.buffer.byteLength / PAGE_BYTES),
    [GLOBAL]: (body) => (stackPointer === undefined ? body : withStackPointer(body, stackPointer)),
    [DATA]: () => Buffer.concat([leb(segments.length), ...segments]),
    [DATA_COUNT]: () => leb(segments.length),
  };
  const parts = [wasm.subarray(0, HEADER_BYTES)];
  for (const { id, body } of sections(wasm)) {
    const content = rewrite[id]?.(body) ?? body;
    if (id !== START) parts.push(Buffer.of(id), leb(content.length), content);
  }
  return Buffer.concat(parts);
}

function* sections(wasm) {
  for (let next = HEADER_BYTES; next < wasm.length; ) {
    const { value: length, end: start } = readLeb(wasm, next + 1);
    yield { id: wasm[next], body: wasm.subarray(start, start + length) };
    next = start + length;
  }
}

/** The section holds one memory: a count, flags, the minimum, and perhaps a maximum. */
function withMinimum(body, pages) {
  const maximum = body[1] & HAS_MAXIMUM ? body.subarray(readLeb(body, 2).end) : Buffer.alloc(0);
  return Buffer.concat([body.subarray(0, 2), leb(pages), maximum]);
}

/** It is the first global. After the count come its type, its mutability, `i32.const` and its value. */
function withStackPointer(body, address) {
  const start = readLeb(body, 0).end + 3;
  return Buffer.concat([body.subarray(0, start), leb(address), body.subarray(readLeb(body, start).end)]);
}

/** One for each run of blocks that are not all zero. */
function dataSegments(bytes) {
  const zeros = Buffer.alloc(BLOCK_BYTES);
  const isUsed = (offset) => offset < bytes.length && !zeros.equals(bytes.subarray(offset, offset + BLOCK_BYTES));
  const segments = [];
  for (let end = 0; end < bytes.length; end += BLOCK_BYTES) {
    const start = end;
    while (isUsed(end)) end += BLOCK_BYTES;
    if (end === start) continue;
    const head = [Buffer.of(ACTIVE, I32_CONST), leb(start), Buffer.of(END), leb(end - start)];
    segments.push(Buffer.concat([...head, bytes.subarray(start, end)]));
  }
  return segments;
}

/** Padded to five bytes, in which a number below 2^31 reads the same signed and unsigned. */
function leb(number) {
  return Buffer.from([0, 7, 14, 21, 28].map((shift) => ((number >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0)));
}

function readLeb(bytes, start) {
  let [value, end] = [0, start];
  do value += (bytes[end] & 0x7f) * 128 ** (end - start);
  while (bytes[end++] & 0x80);
  return { value, end };
}
