// What js-exec does that real Node.js cannot be asked: its own options, TypeScript, limits and guardrails.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, run } from "../support.mjs";

const MIB = 1 << 20;

/** Runs a shell script with JavaScript on. */
function shell(script, { sandbox, ...options } = {}) {
  return run(script, { sandbox: { javascript: true, ...sandbox }, ...options });
}

/** Runs `code` as main.js. */
function js(code, { workspaceFiles, ...options } = {}) {
  return shell("js-exec main.js", { workspaceFiles: { "main.js": code, ...workspaceFiles }, ...options });
}

async function assertPrints(running, stdout) {
  const result = await running;
  assert.deepEqual([result.stdout, result.stderr, result.exitCode], [stdout, "", 0]);
}

async function assertFails(running, exitCode, stderr) {
  const result = await running;
  assert.match(result.stderr, stderr);
  assert.equal(result.exitCode, exitCode);
}

test("it is absent until it is turned on", async () => {
  assert.equal((await run("js-exec -c 1")).exitCode, 127);
  assert.equal((await run("node -e 1", { sandbox: { javascript: false } })).exitCode, 127);
  await assertPrints(shell('js-exec -c "console.log(1 + 2)"; which node'), "3\n/usr/bin/node\n");
});

test("-m makes a module, and code may mix require with await", async () => {
  await assertPrints(shell("js-exec -m -c 'console.log(this, await 1)'"), "undefined 1\n");
  const mixed = 'console.log(await require("fs").promises.readdir("."), __filename)';
  await assertPrints(js(mixed), "[ 'main.js' ] /workspace/main.js\n");
});

test("a bad command line says what is wrong", async () => {
  await assertFails(shell("js-exec --inspect"), 9, /^js-exec: bad option: --inspect\n/);
  await assertFails(shell("js-exec -c"), 9, /-c requires an argument/);
  await assertFails(shell("js-exec none.js"), 1, /Cannot find module '\/workspace\/none.js'/);
  assert.match((await shell("js-exec --help")).stdout, /^Usage: js-exec/);
});

test("bootstrap runs ahead of every script, and leaves its lines alone", async () => {
  const sandbox = { javascript: { bootstrap: 'const { EOL } = require("os");\nglobalThis.greet = () => "hi" + EOL;' } };
  await assertPrints(
    shell("js-exec -p 'greet()'; js-exec -m -c 'console.log(greet().length)'", { sandbox }),
    "hi\n\n3\n",
  );
  await assertFails(js("null.x", { sandbox }), 1, /at \/workspace\/main.js:1:/);
  await assertFails(
    js("", { sandbox: { javascript: { bootstrap: "nope" } } }),
    1,
    /nope is not defined\n.*\[bootstrap\]:1/,
  );
});

test("each run starts afresh", async () => {
  const script =
    "js-exec -p 'Array.prototype.leak = globalThis.leak = 1; 0'; js-exec -p 'typeof leak + typeof [].leak'";
  await assertPrints(shell(script), "0\nundefinedundefined\n");
  const { stdout } = await shell(
    "for i in 1 2 3; do js-exec -p 'Math.random()'; js-exec -p 'crypto.randomUUID()'; done",
  );
  assert.equal(new Set(stdout.trim().split("\n")).size, 6);
  assert.ok(Math.abs((await shell("js-exec -p 'Date.now()'")).stdout - Date.now()) < 60_000);
});

test("TypeScript runs, and its errors keep their lines", async () => {
  const workspaceFiles = {
    "shapes.ts": `export interface Shape { area(): number }
      export enum Kind { Square = "square" }
      export class Square implements Shape {
        constructor(private readonly side: number) {}
        area(): number { return this.side ** 2; }
      }`,
    "main.ts": `import { Kind, type Shape, Square } from "./shapes.js";
      type Sum<T> = (items: readonly T[]) => number;
      const sum: Sum<Shape> = (items) => items.reduce((total, item) => total + item!.area(), 0);
      console.log(Kind.Square, sum([new Square(2), new Square(3)] satisfies Shape[]));`,
    "common.cts": 'const os = require("os") as { EOL: string }; console.log(os.EOL.length);',
    "fails.ts": 'interface A {\n  a: string;\n}\nthrow new Error("typed" as string);',
    "broken.ts": "let a: number;\nlet b: = 1;",
  };
  await assertPrints(shell("js-exec main.ts; node common.cts", { workspaceFiles }), "square 13\n1\n");
  await assertPrints(shell("js-exec --strip-types -c 'const n: number = 1; console.log(n)'"), "1\n");
  await assertFails(shell("js-exec fails.ts", { workspaceFiles }), 1, /Error: typed\n {4}at \/workspace\/fails.ts:4:/);
  await assertFails(
    shell("js-exec broken.ts", { workspaceFiles }),
    1,
    /SyntaxError: .*\n {4}at \/workspace\/broken.ts:2:/,
  );
});

test("an uncaught error shows its line, its message and its stack", async () => {
  const workspaceFiles = { "lib.mjs": 'export function check() {\n  throw new TypeError("no good");\n}' };
  const { stdout, stderr, exitCode } = await js(
    'import { check } from "./lib.mjs";\nconsole.log("before");\ncheck();',
    { workspaceFiles },
  );
  assert.match(stderr, /^\/workspace\/lib.mjs:2\n {2}throw new TypeError\("no good"\);\n +\^\n\nTypeError: no good\n/);
  assert.match(stderr, /\n {4}at check \(\/workspace\/lib.mjs:2:\d+\)\n {4}at \/workspace\/main.js:3:\d+\n$/);
  assert.deepEqual([stdout, exitCode], ["before\n", 1]);
  await assertFails(js("1;\nlet a = ;"), 1, /SyntaxError: .*\n {4}at \/workspace\/main.js:2:/);
  await assertFails(js('1;\nrequire("fs").readFileSync("none")'), 1, /ENOENT.*\n {4}at \/workspace\/main.js:2:/);
  await assertFails(js('Promise.reject("why")'), 1, /rejected with 'why'/);
});

test("what is absent says so", async () => {
  await assertFails(js('require("cluster")'), 1, /'cluster' is not available in js-exec/);
  await assertFails(js('import "node:sqlite"'), 1, /'node:sqlite' is not available in js-exec/);
  await assertFails(js('import { Worker } from "worker_threads"; new Worker("a")'), 1, /Worker is not available/);
  await assertFails(
    shell("js-exec --strip-types -c 'namespace A { export const b = 1 }; A.b'"),
    1,
    /namespace A is not/,
  );
  await assertFails(js('require("lodash")'), 1, /Cannot find module 'lodash'.*has no npm/s);
  await assertFails(js('require("http").createServer()'), 1, /http.createServer is not available in js-exec/);
  await assertFails(js('require("crypto").createCipheriv()'), 1, /crypto.createCipheriv is not available/);
  await assertFails(js('new Date().toLocaleString("ko-KR")'), 1, /Formatting dates for ko-KR is not available/);
});

test("input and output stream, and a closed pipe ends the script", async () => {
  await assertPrints(
    shell("js-exec -c 'for (let n = 0; ; n++) console.log(n)' | head -2; echo ${PIPESTATUS[0]}"),
    "0\n1\n141\n",
  );
  await assertPrints(shell("js-exec -c 'setInterval(() => console.log(1), 1)' | head -1"), "1\n");
  await assertPrints(shell("yes | js-exec -c 'process.stdin.pipe(process.stdout)' | head -1"), "y\n");
  // The writer goes on only once the reader has answered its first line.
  const reader = 'process.stdin.on("data", (line) => fs.appendFileSync("seen", line))';
  await assertPrints(
    shell(`{ echo a; until [ -e seen ]; do sleep 0.01; done; echo b; } | js-exec -c '${reader}'; cat seen`),
    "a\nb\n",
  );
});

const RUNAWAYS = {
  "a loop": "for (;;);",
  "a loop that catches": "for (;;) try { for (;;); } catch {}",
  "a regex": '/^(a+)+$/.test("a".repeat(50) + "b")',
  microtasks: "(function again() { queueMicrotask(again); })()",
  "a timer": "setTimeout(() => {}, 1e9)",
  "a child": 'require("child_process").execSync("sleep 1000")',
  "key stretching": 'require("crypto").pbkdf2Sync("a", "b", 1e9, 32, "sha256")',
};
for (const [name, code] of Object.entries(RUNAWAYS)) {
  test(`the deadline and an abort stop ${name}`, async (t) => {
    const workspaceFiles = { "main.js": `console.log("started"); ${code}` };
    const { session } = await open(t, { workspaceFiles, sandbox: { javascript: true } });
    const late = await session.bash("js-exec main.js", { timeoutMs: 300 });
    assert.deepEqual([late.exitCode, late.timedOut], [124, true]);

    const controller = new AbortController();
    const aborted = await session.bash("js-exec main.js", {
      signal: controller.signal,
      onOutput: () => controller.abort(),
    });
    assert.deepEqual([aborted.exitCode, aborted.stdout], [130, "started\n"]);
    await assertPrints(session.bash("js-exec -p 1"), "1\n");
  });
}

test("timeout and kill end only the script", async () => {
  const script =
    "timeout 0.1 js-exec -c 'for (;;);'; echo $?; js-exec -c 'process.stdin.resume(); setInterval(() => {}, 9)' & sleep 0.1; kill $!; wait $!; echo $?";
  assert.equal((await shell(script)).stdout, "124\n143\n");
});

const HOGS = {
  objects: "const all = []; for (;;) all.push({ bytes: new Uint8Array(1e4) });",
  "a buffer, caught or not": "try { Buffer.alloc(2 ** 30); } catch {}",
  "an endless file": 'require("fs").readFileSync("/dev/zero")',
  "random bytes": 'require("crypto").randomBytes(2 ** 30)',
  "a gzip bomb":
    'const { gzipSync, gunzipSync } = require("zlib"); gunzipSync(Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(2 ** 20)))))',
  "a child's output": 'require("child_process").execSync("cat /dev/zero", { maxBuffer: Infinity })',
};
for (const [name, code] of Object.entries(HOGS)) {
  test(`the memory limit stops ${name}`, async () => {
    assert.equal((await js(code, { sandbox: { limits: { memoryBytes: 64 * MIB } } })).exitCode, 137);
  });
}

test("a small memory limit is enough for a small script, and garbage does not count", async () => {
  const code =
    'import "fs"; await 1; for (let n = 0; n < 1000; n++) { const a = { bytes: new Uint8Array(1e5) }; a.a = a; } console.log("done")';
  await assertPrints(js(code, { sandbox: { limits: { memoryBytes: 32 * MIB } } }), "done\n");
});

test("deep recursion is a RangeError", async () => {
  const deep = [
    "(function down() { down(); })()",
    'JSON.parse("[".repeat(1e6))',
    'eval("(".repeat(1e6))',
    "let list = []; for (let n = 0; n < 1e5; n++) list = [list]; list.flat(Infinity)",
    "const loop = { get next() { return this.next; } }; loop.next",
    "const text = { toString: () => `${text}` }; `${text}`",
  ];
  for (const code of deep) await assertFails(js(code), 1, /RangeError: Maximum call stack size exceeded/);
});

test("a script that starts itself without end is stopped", async () => {
  const { exitCode } = await js('require("child_process").execSync("js-exec main.js", { stdio: "ignore" })', {
    sandbox: { limits: { memoryBytes: 128 * MIB } },
  });
  assert.equal(exitCode, 137);
});

test("protected files stay unreadable, even if the script catches the error", async () => {
  const workspaceFiles = { ".env": "KEY=hunter2hunter2" };
  for (const code of [
    'fs.readFileSync(".env", "utf8")',
    'await fs.promises.readFile(".env", "utf8")',
    'await fs.createReadStream(".env").toArray()',
    'fs.copyFileSync(".env", "copy") ?? fs.readFileSync("copy", "utf8")',
    'fs.symlinkSync(".env", "link") ?? fs.readFileSync("link", "utf8")',
    'fs.renameSync(".env", "moved") ?? fs.readFileSync("moved", "utf8")',
    'require("./.env")',
    'require("child_process").execSync("cat .env").toString()',
  ]) {
    const script = `const fs = require("fs"); try { console.log(${code}); } catch { console.log("caught"); }`;
    const { stdout, exitCode, blocked } = await js(script, { workspaceFiles });
    assert.deepEqual([stdout, exitCode, blocked?.category], ["", 126, "credential"], code);
  }
});

test("the guard sees children and removals", async () => {
  const sandbox = { blockedCommands: ["tac"] };
  for (const [code, category] of [
    ['require("child_process").execSync("rm -rf /")', "destructive"],
    ['require("child_process").spawn("tac")', "policy"],
    ['require("fs").rmSync("/", { recursive: true, force: true })', "destructive"],
  ]) {
    const { exitCode, blocked, changes } = await js(code, { sandbox });
    assert.deepEqual([exitCode, blocked?.category, changes], [126, category, []], code);
  }
});

test("the host stays out of reach, and what a script writes is the call's", async () => {
  const code = `const fs = require("fs"); fs.writeFileSync("out.txt", "x");
    console.log(fs.existsSync(${JSON.stringify(import.meta.filename)}), process.env.KEY, typeof engine, typeof hooks);`;
  const { stdout, changes } = await js(code, {
    sandbox: { env: { KEY: "hunter2hunter2" }, secrets: ["hunter2hunter2"] },
  });
  assert.equal(stdout, "false ***REDACTED*** undefined undefined\n");
  assert.deepEqual(changes, [{ path: "/workspace/out.txt", kind: "created" }]);
});

test("a full volume and too many descriptors are errors that a script can catch", async () => {
  const attempt = (code) => `const fs = require("fs"); try { ${code} } catch (error) { console.log(error.code); }`;
  const sandbox = { limits: { volumeBytes: MIB } };
  await assertPrints(
    js(attempt('fs.writeFileSync("big", require("crypto").randomBytes(2 ** 21))'), { sandbox }),
    "ENOSPC\n",
  );
  await assertPrints(js(attempt('for (;;) fs.openSync("main.js")')), "EMFILE\n");
});
