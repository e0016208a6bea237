// Builds the guest: QuickJS, with runtime/ already evaluated in its memory.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ROOT } from "../../scripts/run.mjs";
import { snapshot } from "../../scripts/wasm-snapshot.mjs";

const RUNTIME = fileURLToPath(new URL("runtime", import.meta.url));
const QUICKJS = join(ROOT, "node_modules/quickjs-wasi");
/** src/imports.rs serves them. */
const ENGINE_FUNCTIONS =
  "request evaluate runMicrotasks encodeUtf8 decodeUtf8 className heapBytes promiseState promiseResult";
/** The runtime takes these as they are now, since a script may well declare a class `Set` of its own. */
const LANGUAGE_GLOBALS =
  "Array ArrayBuffer BigInt Boolean DataView Date Error Function Iterator JSON Map Math Number Object Promise Proxy " +
  "RangeError Reflect RegExp Set String Symbol SyntaxError TypeError Uint8Array WeakMap";
/** Room for about as many calls as V8 allows. The stack that QuickJS was linked with is a third of it. */
const STACK_BYTES = 3 << 20;
/** For what QuickJS does between two checks of its stack. */
const STACK_MARGIN_BYTES = 256 << 10;
/** A collection touches every object, which copies every page of the snapshot. A short script should see none. */
const GARBAGE_BYTES = 4 << 20;
const STRIP_SOURCE = 16;
/** Larger than any gap in the heap. */
const FRESH_BYTES = 1 << 20;
const LARGEST_POOLED = 512;
const WORD_BYTES = 8;
const CONTEXT_BYTES = 1024;

export async function buildJavaScript(folder) {
  const { code, packages } = await bundle();
  const wasm = readFileSync(join(QUICKJS, "quickjs.wasm"));
  const guest = new Guest(wasm);
  const stackPointer = guest.moveStack();
  guest.offerEngine();
  // Another instance compiles it, so that this one keeps neither the source nor the parser's garbage.
  guest.run(new Guest(wasm).compile(code, "node:internal"));
  guest.arm();
  writeFileSync(join(folder, "javascript.wasm"), snapshot(wasm, guest.exports.memory, { stackPointer }));
  const notice = readFileSync(new URL("NOTICE.txt", import.meta.url), "utf8");
  writeFileSync(join(folder, "LICENSES.txt"), [notice, ...[QUICKJS, ...packages].map(licence)].join("\n\n"));
}

/** What the libraries require of Node, they get from the runtime. */
const nodeModulesFromRuntime = {
  name: "node-modules-from-runtime",
  setup(bundler) {
    const SOURCES = {
      buffer: 'require("./node/buffer")',
      "process/": 'require("./node/process").process',
      "abort-controller": 'require("./web/abort")',
    };
    bundler.onResolve({ filter: /^(buffer|process\/|abort-controller)$/ }, ({ path }) => ({
      path,
      namespace: "runtime",
    }));
    bundler.onLoad({ filter: /./, namespace: "runtime" }, ({ path }) => ({
      contents: `module.exports = ${SOURCES[path]};`,
      resolveDir: RUNTIME,
    }));
  },
};

async function bundle() {
  const { outputFiles, metafile } = await build({
    entryPoints: [join(RUNTIME, "main.ts")],
    absWorkingDir: ROOT,
    plugins: [nodeModulesFromRuntime],
    platform: "browser",
    format: "iife",
    banner: { js: `"use strict"; { const { ${LANGUAGE_GLOBALS.replaceAll(" ", ", ")} } = globalThis;` },
    footer: { js: "}" },
    bundle: true,
    keepNames: true,
    minifyWhitespace: true,
    metafile: true,
    write: false,
  });
  const folders = Object.keys(metafile.inputs).map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]);
  const packages = [...new Set(folders.filter(Boolean))].sort().map((folder) => join(ROOT, folder));
  return { code: outputFiles[0].text, packages };
}

function licence(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((file) => /^licen[sc]e/i.test(file));
  return `===== ${name} ${version} =====\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

/** QuickJS under Node, with no host but a clock that stands still. */
class Guest {
  constructor(wasm) {
    const module = new WebAssembly.Module(wasm);
    const imports = {};
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      imports[from] ??= {};
      imports[from][name] = () => {
        throw new Error(`The runtime called ${name} while it loaded. Only a run has a host.`);
      };
    }
    imports.wasi_snapshot_preview1.clock_time_get = (_clock, _precision, address) => {
      this.memory.writeBigUInt64LE(0n, address);
      return 0;
    };
    // It is asked only for the C library's stack canary, which stays as it is so that the build is reproducible.
    imports.wasi_snapshot_preview1.random_get = () => 0;
    this.exports = new WebAssembly.Instance(module, imports).exports;
    this.exports._initialize();
    this.exports.qjs_init();
  }

  get memory() {
    return Buffer.from(this.exports.memory.buffer);
  }

  /** Gives the copy's address and length. A NUL follows it. */
  copyIn(data) {
    const address = this.exports.calloc(Buffer.byteLength(data) + 1, 1);
    return [address, Buffer.from(data).copy(this.memory, address)];
  }

  /** Returns the new stack's top. */
  moveStack() {
    const { malloc, __stack_pointer, JS_UpdateStackTop, qjs_get_runtime_ptr, qjs_set_max_stack_size } = this.exports;
    __stack_pointer.value = (malloc(STACK_BYTES) + STACK_BYTES) & ~15;
    JS_UpdateStackTop(qjs_get_runtime_ptr());
    qjs_set_max_stack_size(STACK_BYTES - STACK_MARGIN_BYTES);
    return __stack_pointer.value;
  }

  /** Sets up the global `engine`, which runtime/core/engine.ts describes. */
  offerEngine() {
    const { qjs_new_object, qjs_new_host_function, qjs_get_global, qjs_set_prop_string } = this.exports;
    const set = (object, name, value) => qjs_set_prop_string(object, this.copyIn(name)[0], value);
    const engine = qjs_new_object();
    for (const name of ENGINE_FUNCTIONS.split(" ")) set(engine, name, qjs_new_host_function(...this.copyIn(name), 0));
    set(engine, "randomState", this.viewOfRandomState());
    set(qjs_get_global(), "engine", engine);
  }

  /** QuickJS has no call that seeds `Math.random`. Its state is the word of the context that a call scrambles. */
  viewOfRandomState() {
    const context = this.exports.qjs_get_context_ptr();
    const before = Buffer.from(this.memory.subarray(context, context + CONTEXT_BYTES));
    this.run(this.compile("Math.random()", "probe"));
    const isScrambled = (start) =>
      before.subarray(start, start + WORD_BYTES).filter((byte, at) => byte !== this.memory[context + start + at])
        .length > 4;
    const word = [...before.keys()].find((start) => start % WORD_BYTES === 0 && isScrambled(start));
    if (word === undefined) throw new Error("This version of QuickJS keeps the state of Math.random in another way.");
    const view = this.exports.JS_NewArrayBuffer(context, context + word, WORD_BYTES, 0, 0, 0, 0);
    const handle = this.exports.malloc(WORD_BYTES);
    this.memory.writeBigInt64LE(view, handle);
    return handle;
  }

  compile(code, filename) {
    const lengthAt = this.exports.malloc(4);
    const start = this.exports.qjs_compile(...this.copyIn(code), this.copyIn(filename)[0], 0, STRIP_SOURCE, lengthAt);
    if (!start) throw new Error(`The runtime does not compile: ${this.exceptionText()}`);
    return Buffer.from(this.memory.subarray(start, start + this.memory.readUInt32LE(lengthAt)));
  }

  run(bytecode) {
    const [address, length] = this.copyIn(bytecode);
    const outcome = this.exports.qjs_eval_bytecode(address, length);
    if (this.exports.qjs_is_exception(outcome)) throw new Error(`The runtime failed to load: ${this.exceptionText()}`);
    this.memory.fill(0, address, address + length);
    this.exports.free(address);
  }

  exceptionText() {
    const { qjs_get_exception, qjs_get_prop_string, qjs_get_string } = this.exports;
    const error = qjs_get_exception();
    const parts = [error, qjs_get_prop_string(error, this.copyIn("stack")[0])].map((value) => qjs_get_string(value));
    return parts.map((start) => this.memory.toString("utf8", start, this.memory.indexOf(0, start))).join("\n");
  }

  /** Turns on the callbacks that only a run can serve. */
  arm() {
    const { exports } = this;
    while (exports.qjs_execute_pending_job() > 0);
    exports.qjs_set_module_loader(1);
    exports.qjs_set_promise_rejection_handler(1);
    exports.qjs_run_gc();
    this.plugHoles();
    exports.qjs_set_gc_threshold(exports.qjs_get_allocated_size() + GARBAGE_BYTES);
  }

  /** A run would put its objects in the gaps that are all over the heap, and copy a page for each. */
  plugHoles() {
    const { malloc, js_malloc_rt, qjs_get_runtime_ptr } = this.exports;
    const end = malloc(FRESH_BYTES);
    // QuickJS keeps a pool for each small size, on top of the C library's heap.
    for (let size = LARGEST_POOLED; size > 0; size -= WORD_BYTES) {
      while (js_malloc_rt(qjs_get_runtime_ptr(), size) < end);
    }
    while (malloc(1) < end);
    this.exports.free(end);
  }
}
