### the ways to give code
node -e 'console.log(process.argv.slice(1), typeof fs.readFileSync, typeof require, __filename)' one --two
node -p '({ a: 1 })'; node -pe '"text"'; node --print --eval '[1].length'; node --eval='console.log(2)' -- -x
echo 'console.log(process.argv.slice(1))' | node - a b
echo 'console.log("stdin")' | node
echo 'import os from "os"; console.log(await Promise.resolve(os.EOL.length), typeof import.meta.url)' | node --input-type=module

### a file, its arguments and its shebang
mkdir bin; cat > bin/tool <<'E'
#!/usr/bin/env node
console.log(process.argv.slice(1), __filename, __dirname, require.main === module, module.id, this === module.exports);
if (process.argv[2]) return;
console.log("not reached");
E
chmod +x bin/tool; bin/tool --flag 'two words'; echo 'console.log("index")' > bin/index.js; node bin; node bin/index

### CommonJS with a cache, a cycle and JSON
mkdir -p lib/util; echo '{ "port": 80 }' > config.json
echo 'exports.early = 1; const b = require("./b"); exports.late = b.seen;' > lib/a.js
echo 'exports.seen = Object.keys(require("./a"));' > lib/b.js
echo 'console.log("loaded"); module.exports = (x) => x * 2;' > lib/util/index.js
cat > main.js <<'E'
console.log(require("./lib/a"), require("./config"), require("./lib/util")(4), require("./lib/util/") === require("./lib/util/index.js"));
delete require.cache[require.resolve("./lib/util")]; require("./lib/util");
console.log(require("node:path") === require("path"), require.resolve("./config"), require.resolve("fs"));
for (const name of ["./missing", "left-pad"]) try { require(name); } catch (error) { console.log(error.code, error.message.split("\n")[0]); }
E
node main.js

### ES modules, import.meta and top-level await
mkdir src; echo '{ "name": "demo" }' > data.json
echo 'export let count = 0; export const add = () => ++count; export default "default"; console.log("dependency");' > src/counter.mjs
echo 'module.exports.helper = () => "from CommonJS";' > src/old.cjs
cat > main.mjs <<'E'
import fs, { readFileSync } from "node:fs";
import { readFile } from "fs/promises";
import * as path from "path";
import { createRequire } from "module";
import { fileURLToPath } from "url";
import label, { add, count } from "./src/counter.mjs";
import { helper } from "./src/old.cjs";
import data from "./data.json" with { type: "json" };
add();
console.log(label, count, helper(), data, fs.readFileSync === readFileSync, typeof require, typeof __dirname, this);
console.log(import.meta.url, import.meta.dirname, path.basename(fileURLToPath(import.meta.url)), import.meta.resolve("./x.js"));
console.log(await readFile(new URL("./data.json", import.meta.url), "utf8"), createRequire(import.meta.url)("./data.json").name);
console.log(await import("./src/counter.mjs"), process.argv[1] === import.meta.filename);
await import("./nothing.mjs").catch((error) => console.log(error.code, error.message));
E
node --no-warnings main.mjs

### the kind of a .js file comes from its package or its syntax
mkdir esm plain; echo '{ "type": "module" }' > esm/package.json
echo 'console.log(typeof module, typeof require)' | tee esm/a.js > plain/a.js; node esm/a.js; node plain/a.js
echo 'export const x = 1; console.log(await Promise.resolve("detected"))' > plain/b.js; node plain/b.js
echo 'export const y = 2' > esm/c.js
node -e 'console.log(require("./esm/c.js").y); import("./esm/c.js").then(({ y }) => console.log(y))'

### packages in node_modules
mkdir -p node_modules/{classic/lib,@scope/dual,classic/node_modules/inner} app/deep
echo '{ "main": "lib/entry" }' > node_modules/classic/package.json
echo 'module.exports = { inner: require("inner") }' > node_modules/classic/lib/entry.js
echo 'module.exports = "nested"' > node_modules/classic/node_modules/inner/index.js
cd node_modules/@scope/dual
echo '{ "name": "@scope/dual", "exports": { ".": { "import": "./m.mjs", "require": "./c.cjs" }, "./extra/*": "./x-*.cjs" } }' > package.json
echo 'export default "esm"' > m.mjs; echo 'module.exports = "cjs"' > c.cjs; echo 'module.exports = "extra"' > x-one.cjs
cd ../../../app; echo '{ "imports": { "#own": "./deep/own.js" } }' > package.json; echo 'module.exports = "own"' > deep/own.js
cat > deep/main.js <<'E'
console.log(require("classic"), require("@scope/dual"), require("@scope/dual/extra/one"), require("#own"));
try { require("@scope/dual/c.cjs"); } catch (error) { console.log(error.code); }
import("@scope/dual").then((found) => console.log(found.default));
E
node deep/main.js

### preloads, env files and syntax checks [ignore stderr]
echo 'globalThis.ready = "preloaded"' > setup.js; printf 'A=1\n# note\nB="two words"\nC=three # remark\n' > vars.env
node -r ./setup.js --env-file=vars.env -p '[ready, process.env.A, process.env.B, process.env.C]'
echo 'console.log("ran")' > good.js; echo 'let a = ;' > bad.js; echo 'import "fs"; console.log("ran")' > good.mjs
for file in good.js bad.js good.mjs; do node --check $file; echo $?; node -c $file; echo $?; done
node --no-such-option; echo $?; node missing.js; echo $?; node -e; echo $?

### how a script ends [ignore stderr]
for code in 'process.exit(3)' 'process.exitCode = 4' 'throw new Error("x")' 'throw "text"' 'Promise.reject(new Error("x"))' \
  'setTimeout(() => { throw new Error("late"); })' '(async () => { await null; null.x; })()' 'let a = ;' 'process.exit(256 + 7)' \
  'process.exitCode = 5; process.exit()' 'process.on("exit", (code) => { console.log("exit", code); process.exitCode = 9; })' \
  'process.on("exit", (code) => console.log("exit", code)); null.x' 'try { process.exit(2); } finally { console.log("no"); }' \
  'setTimeout(() => console.log("no"), 1e6).unref()' 'new Promise(() => {}).then(() => console.log("no"))'; do
  node -e "$code"; echo "$?"
done
echo 'await new Promise(() => {})' > stuck.mjs; node stuck.mjs; echo $?
echo 'await 1; throw new Error("x")' > late.mjs; node late.mjs; echo $?
echo 'import { nothing } from "fs"' > link.mjs; node link.mjs; echo $?

### handlers for what is not caught
cat > main.js <<'E'
process.on("uncaughtException", (error, origin) => console.log("caught", error.message, origin));
process.on("unhandledRejection", (reason) => console.log("unhandled", reason));
process.once("beforeExit", () => setTimeout(() => console.log("more work")));
Promise.reject("one");
const late = Promise.reject("two"); process.nextTick(() => late.catch(() => console.log("handled in time")));
setTimeout(() => { throw new Error("timer"); }); setTimeout(() => console.log("still alive"), 5);
E
node main.js
echo 'throw new Error("in module")' > bad.mjs
node -e 'import("./bad.mjs").catch((error) => console.log("import:", error.message))'
node -e 'try { require("./bad.mjs"); } catch (error) { console.log("require:", error.message); }'
echo 'process.on("uncaughtException", (e) => console.log("once", e.message)); throw new Error("top")' > top.mjs; node top.mjs

### a stack names the file and the line
cat > main.js <<'E'
function inner() {
  throw new RangeError("out of range");
}
function outer() {
  inner();
}
outer();
E
node main.js 2>&1 | grep -v 'node:\|^Node.js\|^$\|\^' | sed 's/:[0-9]*)*$//; s/Object.<anonymous> (//'

### the order of ticks, microtasks, timers and immediates
cat > order.js <<'E'
setTimeout(() => { console.log("timeout"); process.nextTick(() => console.log("tick in timeout")); Promise.resolve().then(() => console.log("then in timeout")); }, 0);
setTimeout(() => console.log("second timeout"), 0);
setTimeout(() => { setTimeout(() => console.log("inner timeout")); setImmediate(() => console.log("immediate")); }, 30);
Promise.resolve().then(() => { console.log("then"); process.nextTick(() => console.log("tick in then")); }).then(() => console.log("then 2"));
queueMicrotask(() => console.log("microtask"));
process.nextTick((a) => console.log("tick", a), 1);
(async () => { console.log("async start"); await null; console.log("after await"); })();
console.log("sync");
E
node order.js; cp order.js order.mjs; node order.mjs

### timers, intervals and their promises
node --input-type=module - <<'E'
import { setTimeout as sleep, setInterval as every } from "node:timers/promises";
import { promisify } from "node:util";
let count = 0;
await new Promise((done) => { const id = setInterval((step) => { count += step; if (count === 6) done(clearInterval(id)); }, 2, 2); });
clearTimeout(setTimeout(() => console.log("no"), 1)); clearTimeout(+setTimeout(() => console.log("no"), 1)); clearImmediate(setImmediate(() => console.log("no")));
const start = performance.now(), wall = Date.now(), exact = process.hrtime.bigint();
console.log(count, await sleep(20, "slept"), performance.now() - start >= 18, Date.now() - wall >= 18, process.hrtime.bigint() > exact);
console.log(await Promise.race([sleep(300, "slow"), sleep(5, "fast")]), await promisify(setTimeout)(1, "value"));
await sleep(1e6, 0, { signal: AbortSignal.timeout(5) }).catch((error) => console.log(error.name, error.code, error.cause.name));
for await (const tick of every(1, "tick")) { console.log(tick); break; }
console.log((await Promise.allSettled([1, Promise.reject(2)])), await Promise.any([Promise.reject(1), 3]));
E

### the environment and the working directory
mkdir sub; GREETING=héllo node - <<'E'
const fs = require("fs"), path = require("path"), os = require("os");
process.env.COUNT = 5; delete process.env.HOME;
console.log(process.env.GREETING, process.env.COUNT === "5", "HOME" in process.env, process.env.NONE, { ...process.env }.GREETING);
process.chdir("sub"); fs.writeFileSync("here", ""); console.log(process.cwd(), path.resolve("x"), process.platform, process.umask());
try { process.chdir("nowhere"); } catch (error) { console.log(error.code); }
console.log(os.tmpdir(), os.EOL === "\n", os.type(), typeof process.pid, process.versions.node.split(".")[0], global === globalThis, Object.prototype.toString.call(process));
E
ls sub

### vm and Function
node - <<'E'
const vm = require("vm");
const context = { count: 2 };
vm.createContext(context); vm.runInContext("count *= 3; var name = 'x'; fresh = 1; function f() {}", context);
console.log(context.count, context.name, context.fresh, typeof context.f, vm.runInNewContext("a + Math.max(1, 2)", { a: 1 }), new vm.Script("1 + 1").runInThisContext());
console.log(new Function("a", "b", "return a * b")(6, 7), eval("1 + 1"), ((a, b) => a + b).toString());
E
