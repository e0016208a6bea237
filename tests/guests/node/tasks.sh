### edit package.json in place
echo '{"name":"app","version":"1.9.3","scripts":{"test":"x"},"dependencies":{"zod":"^3","axios":"^1","@a/b":"2"}}' > package.json
node -e "
const pkg = require('./package.json');
pkg.version = pkg.version.replace(/(\d+)\.\d+$/, (_, minor) => (+minor + 1) + '.0');
pkg.dependencies = Object.fromEntries(Object.entries(pkg.dependencies).sort(([a], [b]) => a.localeCompare(b)));
require('fs').writeFileSync('package.json', JSON.stringify(pkg, null, 2) + '\n');
"
cat package.json; node -p "require('./package.json').version"

### summarise a log of JSON lines
for i in $(seq 200); do echo "{\"at\":\"2024-03-0$((i % 3 + 1))T10:00:00Z\",\"path\":\"/p$((i % 4))\",\"ms\":$((i * 37 % 500))}"; done > log.jsonl; echo 'oops' >> log.jsonl
cat > stats.mjs <<'E'
import readline from "node:readline";
const byPath = new Map(); let number = 0;
for await (const line of readline.createInterface({ input: process.stdin })) {
  number++;
  try { const { path, ms } = JSON.parse(line); byPath.set(path, [...(byPath.get(path) ?? []), ms]); }
  catch (error) { console.error(`line ${number}: ${error.message}`); process.exitCode = 2; }
}
console.table([...byPath].map(([path, times]) => ({ path, count: times.length, mean: +(times.reduce((a, b) => a + b) / times.length).toFixed(1), p95: times.sort((a, b) => a - b)[Math.floor(times.length * 0.95)] })));
E
node stats.mjs < log.jsonl

### find files with the same content
mkdir -p a/b; echo same > a/1; echo same > a/b/2; echo other > 3
node --input-type=module - <<'E'
import { createHash } from "node:crypto"; import { createReadStream } from "node:fs"; import { readdir, stat } from "node:fs/promises";
const digest = (file) => new Promise((resolve, reject) => { const hash = createHash("sha1"); createReadStream(file).on("data", (chunk) => hash.update(chunk)).on("end", () => resolve(hash.digest("hex").slice(0, 8))).on("error", reject); });
const groups = {};
for (const file of (await readdir(".", { recursive: true })).sort()) if ((await stat(file)).isFile()) (groups[await digest(file)] ??= []).push(file);
console.log(groups);
E

### a pool of tasks with retries
node - <<'E'
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
async function retry(work, tries) { for (let n = 1; ; n++) try { return await work(n); } catch (error) { if (n === tries) throw new Error("gave up", { cause: error }); await sleep(2 ** n); } }
async function pool(items, size, work) { const results = []; const queue = items.entries(); await Promise.all(Array.from({ length: size }, async () => { for (const [i, item] of queue) results[i] = await work(item).catch((error) => `${error.message}: ${error.cause.message}`); })); return results; }
pool([1, 2, 3, 4], 2, (needed) => retry(async (n) => { if (n < needed) throw new Error(`try ${n}`); return { needed, n }; }, 3)).then(console.log);
E

### decode and check a token
node - <<'E'
const crypto = require("crypto");
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const body = `${encode({ alg: "HS256" })}.${encode({ sub: "zoë", exp: 1700000000 })}`;
const token = `${body}.${crypto.createHmac("sha256", "made-up").update(body).digest("base64url")}`;
const claims = JSON.parse(Buffer.from(token.split(".")[1], "base64").toString());
console.log(token, claims, new Date(claims.exp * 1000));
E

### rename an identifier across a tree
mkdir -p src/lib; echo 'getUser(1); getUserName()' > src/a.js; echo 'export function getUser() {}' > src/lib/b.js; echo none > src/c.js
cat > rename.cjs <<'E'
const fs = require("node:fs"); const { execSync } = require("node:child_process");
const [from, to] = process.argv.slice(2);
if (!to) { console.error(`Usage: ${require("path").basename(__filename)} FROM TO`); process.exit(64); }
for (const file of execSync(`grep -rlw ${from} src | sort`, { encoding: "utf8" }).split("\n").filter(Boolean)) {
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(new RegExp(`\\b${from}\\b`, "g"), to));
  process.stdout.write(`${file.padEnd(16)} ✓\n`);
}
E
node rename.cjs; echo $?; node rename.cjs getUser loadUser; cat src/a.js src/lib/b.js

### read the header of a binary file
printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x02\x80\0\0\x01\xe0' > image.png
node -e 'const data = fs.readFileSync("image.png"); const view = new DataView(data.buffer, data.byteOffset);
console.log(data.subarray(1, 4).toString("ascii"), data.readUInt32BE(16), view.getUint32(20), [...data.slice(0, 4)].map((byte) => byte.toString(16).padStart(2, "0")).join(" "), data.indexOf("IHDR"))'

### working days and a payment plan
node - <<'E'
const days = [];
for (let day = new Date(2024, 1, 26); days.length < 6; day.setDate(day.getDate() + 1)) if (day.getDay() % 6) days.push(day.toISOString().slice(0, 10));
console.log(days, Math.round((new Date("2024-12-25") - new Date("2024-01-01")) / 864e5));
const money = (n) => n.toLocaleString("en-US", { style: "currency", currency: "USD" }).padStart(12);
for (let month = 1, owed = 25000; month <= 3; month++) console.log(String(month).padStart(2), money((owed = owed * (1 + 0.065 / 12) - 489.15)));
E

### a child that is fed and read as streams
seq 5 | node -e '
const { spawn } = require("child_process");
const child = spawn("awk", ["{ print $1 * $1 }"]);
process.stdin.pipe(child.stdin);
const lines = [];
require("readline").createInterface({ input: child.stdout }).on("line", (line) => lines.push(+line));
child.on("close", (code) => console.log(code, lines));'

### a module that fails is reported once, and can be caught
echo 'import "./inner.mjs"' > outer.mjs; echo 'throw new Error("deep")' > inner.mjs; node outer.mjs 2>&1 | grep -c '^Error: deep'
node -e 'import("./outer.mjs").catch((error) => console.log(error.message)).then(() => import("./outer.mjs")).catch((error) => console.log("again", error.message))'
echo 'import { b } from "./b.mjs"; export const a = 1; console.log(b())' > a.mjs; echo 'import { a } from "./a.mjs"; export const b = () => a' > b.mjs; node a.mjs

### names that Node has can be declared again
node -e 'class Set { has() {} } class Iterator {} let Symbol = 1; console.log(new Map([[1, new Set()]]), [new Iterator()])'
node -e 'const path = require("path"), process = require("process"); var os = 1; let module = 3; console.log(os, module, typeof crypto.createHash, net.isIP("10.0.0.1"), net.isIP("::1"), net.isIP("1.2.3"))'
cat > main.js <<'E'
import { fileURLToPath } from "url"; import path from "path";
const __filename = fileURLToPath(import.meta.url), __dirname = path.dirname(__filename);
if (process.argv[1] === __filename) console.log(__dirname, process.memoryUsage().heapUsed > 0);
E
node main.js
