### a CSV file becomes a JSON report
printf 'region,item,amount\nnorth,"bolt, large",12.5\nsouth,nut,3\nnorth,washer,0.25\n' > sales.csv
node - <<'E'
const fs = require("fs");
const split = (line) => line.match(/("[^"]*"|[^,]+)/g).map((cell) => cell.replaceAll('"', ""));
const [head, ...rows] = fs.readFileSync("sales.csv", "utf-8").trim().split(/\r?\n/).map(split);
const totals = {};
for (const row of rows.map((cells) => Object.fromEntries(head.map((name, i) => [name, cells[i]])))) totals[row.region] = (totals[row.region] ?? 0) + Number(row.amount);
fs.mkdirSync("out/reports", { recursive: true });
fs.writeFileSync("out/reports/totals.json", `${JSON.stringify(totals, null, 2)}\n`);
fs.appendFileSync("out/log", "one\n"); fs.appendFileSync("out/log", Buffer.from("two\n"));
E
cat out/reports/totals.json out/log

### walking a tree
mkdir -p src/{a,b/c}; echo 1 > src/x.js; echo 22 > src/a/y.ts; echo 333 > src/b/c/z.js; ln -s x.js src/link
node - <<'E'
const fs = require("fs"), path = require("path");
function* walk(dir) { for (const entry of fs.readdirSync(dir, { withFileTypes: true })) { const full = path.join(dir, entry.name); if (entry.isDirectory()) yield* walk(full); else yield [full, entry.isSymbolicLink(), fs.statSync(full).size]; } }
console.log([...walk("src")], fs.readdirSync("src", { recursive: true }).sort());
console.log(fs.readdirSync("src", { recursive: true, withFileTypes: true }).map((entry) => `${entry.parentPath}/${entry.name}`).sort());
const stats = fs.lstatSync("src/link");
console.log(stats.isSymbolicLink(), fs.readlinkSync("src/link"), fs.realpathSync("src/link"), (fs.statSync("src/x.js").mode & 0o777).toString(8), stats.mtime instanceof Date);
console.log(fs.existsSync("src"), fs.existsSync("none"), fs.statSync("none", { throwIfNoEntry: false }), fs.statSync("src/x.js", { bigint: true }).size);
E

### failures have Node's codes and messages
mkdir -p full/sub; echo x > file; echo x > locked; chmod 000 locked
node - <<'E'
const fs = require("fs"), path = require("path");
for (const attempt of [
  () => fs.readFileSync("none"), () => fs.readFileSync("full"), () => fs.readFileSync("locked"), () => fs.readFileSync("file/x"),
  () => fs.writeFileSync("none/x", ""), () => fs.writeFileSync("full", ""), () => fs.writeFileSync("file", "", { flag: "wx" }),
  () => fs.mkdirSync("full"), () => fs.mkdirSync("a/b"), () => fs.mkdirSync("file", { recursive: true }), () => fs.rmdirSync("full"),
  () => fs.unlinkSync("none"), () => fs.unlinkSync("full"), () => fs.rmSync("none"), () => fs.readdirSync("file"), () => fs.readdirSync("none"),
  () => fs.statSync("none"), () => fs.renameSync("none", "b"), () => fs.copyFileSync("none", "b"), () => fs.copyFileSync("file", "locked", fs.constants.COPYFILE_EXCL),
  () => fs.accessSync("none"), () => fs.accessSync("file", fs.constants.X_OK), () => fs.readlinkSync("file"), () => fs.closeSync(99), () => fs.symlinkSync("a", "file"),
  () => fs.readFileSync(), () => fs.writeFileSync("b", { a: 1 }), () => fs.writeFileSync("b", 5), () => fs.readFileSync("file", "utf9"), () => fs.readFile("file"), () => path.join("a", undefined),
]) try { attempt(); console.log("no error"); } catch (error) { console.log(error.name, error.message, { ...error }); }
try { fs.rmSync("full"); } catch (error) { console.log(error.code, error.message); }
E

### copying, moving and removing
mkdir -p a/b; echo 1 > a/one; echo 2 > a/b/two.log; chmod 755 a/one
node - <<'E'
const fs = require("fs");
fs.cpSync("a", "copy/of", { recursive: true }); fs.cpSync("a", "some", { recursive: true, filter: (name) => !name.endsWith(".log") });
fs.copyFileSync("a/one", "three"); fs.copyFileSync("three", "three"); fs.renameSync("a", "moved"); fs.linkSync("three", "four"); fs.chmodSync("four", "600");
fs.rmSync("moved/b", { recursive: true }); fs.rmSync("none", { force: true }); fs.truncateSync("moved/one", 1);
fs.utimesSync("three", new Date(1e12), 1.5e9); console.log(fs.statSync("three").mtime, fs.statSync("four").nlink, fs.statSync("three").atimeMs);
console.log(fs.mkdirSync("x/y/z", { recursive: true }), fs.mkdirSync("x/y", { recursive: true }));
const temporary = fs.mkdtempSync("tmp-"); console.log(/^tmp-\w{6}$/.test(temporary)); fs.rmdirSync(temporary);
E
find . -type f -printf '%p %m %s\n' | sort

### descriptors and positions
node - <<'E'
const fs = require("fs");
const fd = fs.openSync("data.bin", "w+");
console.log(fs.writeSync(fd, "héllo world"), fs.writeSync(fd, Buffer.from("xxJELLxx"), 2, 4, 0), fs.writeSync(fd, "!"), fs.writeSync(fd, "W", 7));
const buffer = Buffer.alloc(8);
console.log(fs.readSync(fd, buffer, 1, 5, 7), buffer, fs.readSync(fd, buffer), fs.fstatSync(fd).size);
fs.ftruncateSync(fd, 4); fs.fsyncSync(fd); fs.closeSync(fd); fs.writeSync(1, `${fs.readFileSync("data.bin", "hex")}\n`);
fs.writeFileSync("/dev/stdout", "to stdout\n"); fs.writeFileSync("b64", "aGk=", "base64"); console.log(fs.readFileSync("b64", { encoding: "latin1" }));
E

### callbacks and promises
node - <<'E'
const fs = require("fs");
const { promisify } = require("util"); const fsp = require("fs/promises");
fs.writeFile("a.txt", "one\ntwo\n", (error) => fs.readFile("a.txt", "utf8", async (_, text) => {
  console.log(error, text);
  console.log(await promisify(fs.readdir)("."), await fsp.readFile("none").catch((e) => e.code), await fsp.access("a.txt"));
  await Promise.all(["x", "y"].map((name) => fsp.writeFile(name, [name, "\n"])));
  const handle = await fsp.open("a.txt", "r+");
  console.log((await handle.stat()).size, await handle.read(Buffer.alloc(3), 0, 3, 4), (await handle.write("1", 0)).bytesWritten);
  for await (const line of handle.readLines()) console.log(line);
  const names = []; for await (const entry of await fsp.opendir(".")) names.push(entry.name); console.log(names.sort());
  fs.stat("none", (error, stats) => console.log(error.message, stats));
}));
console.log("first");
E

### path
node - <<'E'
const path = require("path");
console.log(path.join("a", "..", "..", "b/", "c"), path.join(), path.resolve("/a", "b", "../c"), path.relative("/a/b/c", "/a/d"), path.normalize("/a//b/./"));
console.log(path.parse("/home/user/archive.tar.gz"), path.format({ dir: "a", name: "b", ext: "txt" }), path.basename("/a/b.js", ".js"), path.extname(".bashrc"), path.dirname("a"));
console.log(["a/b.js", "c/d.ts"].map((file) => path.basename(file)), path.posix.isAbsolute("/"), path.sep, path.delimiter, path.resolve());
E

### all of stdin at once
echo '{"items":[{"n":1},{"n":2}]}' | node -e 'console.log(JSON.parse(fs.readFileSync(0, "utf8")).items.map((item) => item.n))'
printf 'a\nb\n' | node -p 'require("fs").readFileSync("/dev/stdin").toString().split("\n")'
seq 50000 | node -e 'let text = ""; process.stdin.setEncoding("utf8").on("data", (chunk) => (text += chunk)).on("end", () => console.log(text.length))'
seq 3 | node --input-type=module -e 'const chunks = []; for await (const chunk of process.stdin) chunks.push(chunk); console.log(Buffer.concat(chunks))'
seq 3 > in; node -e 'process.stdin.on("readable", () => { for (let chunk; (chunk = process.stdin.read()) !== null; ) console.log(`${chunk}`); })' < in
echo '[1]' | node -e 'require("stream/consumers").json(process.stdin).then(console.log)'; node -p 'fs.readFileSync(0).length + " " + process.stdin.isTTY' < /dev/null
node -p 'fs.readFileSync(process.argv[1], "utf8")' <(echo substituted)

### readline
printf 'one\r\ntwo\n\nlast' | node -e 'readline.createInterface({ input: process.stdin }).on("line", (line) => console.log([line])).on("close", () => console.log("closed"))'
seq 20000 > numbers; node --input-type=module -e '
import { createReadStream } from "fs"; import { createInterface } from "readline";
let sum = 0; for await (const line of createInterface({ input: createReadStream("numbers"), crlfDelay: Infinity })) sum += +line; console.log(sum)'
echo Ada | node -e 'const rl = readline.createInterface(process.stdin, process.stdout); rl.question("Name? ", (name) => { console.log(`Hi ${name}`); rl.close(); })'
echo 5 | node --input-type=module -e 'import rl from "readline/promises"; const io = rl.createInterface({ input: process.stdin, output: process.stdout }); console.log(await io.question("n: ") * 2); io.close()'
yes | node -e 'const rl = readline.createInterface({ input: process.stdin }); rl.once("line", (line) => { console.log(line); rl.close(); process.stdin.destroy(); })'

### streams and pipelines
seq 30000 > in.txt; cat > main.mjs <<'E'
import fs from "node:fs"; import zlib from "node:zlib"; import { createHash } from "node:crypto"; import { once } from "node:events";
import { PassThrough, Readable, Transform, Writable } from "node:stream"; import { pipeline } from "node:stream/promises";
await pipeline(fs.createReadStream("in.txt"), zlib.createGzip(), fs.createWriteStream("in.gz"));
const hash = createHash("sha256"); await pipeline(fs.createReadStream("in.gz"), zlib.createGunzip(), hash); console.log(hash.digest("hex"));
const upper = new Transform({ transform: (chunk, _, done) => done(null, String(chunk).toUpperCase()) });
await pipeline(Readable.from(["a", "b\n"]), upper, new PassThrough(), process.stdout, { end: false });
const seen = []; await pipeline(Readable.from([1, 2, 3]).map((n) => n * 2), new Writable({ objectMode: true, write: (n, _, done) => done(void seen.push(n)) })); console.log(seen);
const out = fs.createWriteStream("log", { flags: "a" }); out.write("x\n"); out.end("y\n"); await once(out, "finish"); console.log(out.bytesWritten);
console.log(await fs.createReadStream("in.txt", { start: 2, end: 6, encoding: "utf8", highWaterMark: 2 }).toArray());
await pipeline(fs.createReadStream("none"), new PassThrough()).catch((error) => console.log(error.message));
E
node main.mjs; gzip -dc in.gz | sha256sum; cat log; echo piped | node -e 'process.stdin.pipe(process.stdout)'

### zlib
echo hello | gzip > a.gz; node - <<'E'
const fs = require("fs"), zlib = require("zlib");
console.log(String(zlib.gunzipSync(fs.readFileSync("a.gz"))), String(zlib.inflateSync(zlib.deflateSync("x".repeat(9), { level: 9 }))), zlib.gzipSync("").toString("hex"));
console.log(String(zlib.inflateRawSync(zlib.deflateRawSync("raw"))), String(zlib.unzipSync(zlib.deflateSync("either"))));
for (const bad of [Buffer.from("not gzip at all"), fs.readFileSync("a.gz").subarray(0, 14)]) try { zlib.gunzipSync(bad); } catch (error) { console.log(error.code, error.message); }
zlib.gzip("async", (error, packed) => console.log(error, String(zlib.gunzipSync(packed))));
E

### commands that are waited for
mkdir sub; node - <<'E'
const { execSync, execFileSync, spawnSync } = require("child_process");
console.log(execSync("printf 'b\\na\\n' | sort"), execSync("pwd; echo $X", { cwd: "sub", env: { ...process.env, X: "set" }, encoding: "utf8" }));
console.log(execFileSync("tr", ["a-z", "A-Z"], { input: "quiet" }).toString(), execSync("echo direct", { stdio: "inherit" }), execSync("echo warned >&2").length);
const { pid, ...result } = spawnSync("sh", ["-c", "cat; echo oops >&2; exit 3"], { input: "in", encoding: "utf8" }); console.log(result);
try { execSync("echo out; echo err >&2; exit 2", { stdio: "pipe" }); } catch (error) { console.log(error.message, error.status, error.signal, `${error.stdout}`, `${error.stderr}`); }
const missing = spawnSync("no-such-program", ["x"]); console.log(missing.status, missing.error.message, { ...missing.error }, missing.stdout);
const slow = spawnSync("sleep", ["30"], { timeout: 50 }); console.log(slow.status, slow.signal, slow.error.code);
console.log(spawnSync("yes", { maxBuffer: 1000 }).error.code, spawnSync("echo $((1 + 1))", { shell: true }).stdout, execSync("wc -c", { input: "x".repeat(300000) }).toString());
console.log(execFileSync(process.execPath, ["-p", "6 * 7"], { encoding: "utf8" }), spawnSync("echo", ["$HOME; a b"]).stdout.toString());
E

### commands that run beside the script
cat > main.mjs <<'E'
import { exec, execFile, spawn } from "node:child_process"; import { once } from "node:events"; import { promisify } from "node:util";
console.log(await promisify(exec)("echo out; echo err >&2"), await Promise.all([1, 2].map((n) => promisify(execFile)("echo", [n]))));
await promisify(exec)("echo bad >&2; exit 4").catch((error) => console.log(error.message, { ...error }));
const sort = spawn("sort", ["-r"]); let text = "";
sort.stdout.on("data", (chunk) => (text += chunk)); sort.stdin.write("a\n"); sort.stdin.end("b\n");
console.log(await once(sort, "close"), text);
const sleeper = spawn("sleep", ["30"]); setTimeout(() => sleeper.kill(), 10); console.log(await once(sleeper, "exit"), sleeper.killed);
console.log((await once(spawn("no-such-program"), "error"))[0].message, await once(spawn("echo", ["inherited"], { stdio: "inherit" }), "close"));
exec("echo last", (error, stdout, stderr) => console.log(error, stdout, stderr));
E
node main.mjs
