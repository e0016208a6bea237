### Buffer and its encodings
node - <<'E'
const buffer = Buffer.from("héllo wörld 😀?>");
for (const encoding of ["hex", "base64", "base64url", "latin1", "utf16le", "ascii"]) console.log(JSON.stringify(buffer.toString(encoding)), Buffer.from(buffer.toString(encoding), encoding).length);
console.log(buffer.length, Buffer.byteLength("é"), buffer.toString("utf8", 0, 3), buffer.indexOf("wö"), buffer.lastIndexOf("l"), buffer.includes(0x68), buffer.subarray(-2), `${buffer}`);
console.log(Buffer.from("aGk", "base64"), Buffer.from("a G\nk=", "base64"), Buffer.from("1g", "hex"), Buffer.from([257, -1]), Buffer.from([0xff, 0xe2, 0x82, 0x41]).toString(), Buffer.from("\ud800"));
console.log(Buffer.concat([buffer, buffer], 3), Buffer.alloc(5, "ab"), Buffer.compare(Buffer.from("a"), Buffer.from("ab")), buffer.equals(Buffer.from(buffer)), JSON.stringify(Buffer.from("hi")), Buffer.from(JSON.parse(JSON.stringify(Buffer.from("hi")))));
const view = buffer.slice(0, 1); view[0] = 72; console.log(buffer.toString().at(0), buffer instanceof Uint8Array, Buffer.isBuffer(view), [...view], view.map((byte) => byte + 1), buffer.constructor.name);
const packet = Buffer.alloc(24);
console.log(packet.writeUInt16BE(513), packet.writeInt32LE(-2, 2), packet.writeDoubleBE(1.5, 6), packet.writeBigUInt64LE(5n, 14), packet.write("éé", 21), packet, packet.readUInt16LE(), packet.readIntBE(2, 3), packet.readFloatBE(6));
for (const attempt of [() => packet.readUInt32BE(22), () => packet.writeUInt8(256), () => Buffer.from(5), () => Buffer.from("a", "nope")]) try { attempt(); } catch (error) { console.log(error.code, error.message); }
console.log(btoa("hi\xff"), atob("aGk="), new (require("string_decoder").StringDecoder)().write(Buffer.from([0x41, 0xc3])));
E

### TextEncoder and TextDecoder
node - <<'E'
const bytes = new TextEncoder().encode("a€😀"); const decoder = new TextDecoder();
console.log(bytes, decoder.decode(bytes.buffer), [...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })), decoder.decode());
console.log(decoder.decode(Uint8Array.of(0xef, 0xbb, 0xbf, 65)), new TextDecoder("utf-16le").decode(Buffer.from("hé", "utf16le")), new TextDecoder("latin1").decode(Uint8Array.of(0xe9)));
console.log(new TextEncoder().encodeInto("a€b", new Uint8Array(3)));
try { new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)); } catch (error) { console.log(error.name, error.code); }
E

### hashes, HMAC and random values
node - <<'E'
const crypto = require("node:crypto");
for (const name of ["md5", "sha1", "sha224", "SHA256", "sha384", "sha512"]) console.log(crypto.createHash(name).update("a").update(Buffer.from("é")).digest("hex"), crypto.createHmac(name, "k".repeat(100)).update("message").digest("base64"));
console.log(crypto.createHash("md5").digest(), crypto.hash("sha1", "x"), crypto.pbkdf2Sync("password", "salt", 50, 40, "sha256").toString("hex"), crypto.timingSafeEqual(Buffer.from("a"), Buffer.from("b")));
console.log(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomBytes(16).length, crypto.randomInt(5, 6), globalThis.crypto.getRandomValues(new Uint32Array(8)).some(Boolean));
(async () => {
  const { subtle } = globalThis.crypto; const data = new TextEncoder().encode("abc");
  const key = await subtle.importKey("raw", data, { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);
  const signature = await subtle.sign("HMAC", key, data);
  console.log(Buffer.from(await subtle.digest("SHA-256", data)).toString("hex"), Buffer.from(signature).toString("hex"), await subtle.verify("HMAC", key, signature, data));
})();
E

### URL and query strings
node - <<'E'
const url = require("url"), querystring = require("querystring");
const address = new URL("../c d?x=1&y=a+b&x=%C3%A9#top", "https://user:pw@Example.COM:8443/a/b/");
console.log(address, address.searchParams.getAll("x"), JSON.stringify({ address }));
address.searchParams.set("x", "a&b ~*"); address.searchParams.delete("y"); address.port = 443; address.pathname = "/ü"; address.hash = ""; console.log(`${address}`);
address.search = "?q=1"; console.log(Object.fromEntries(address.searchParams), new URL("http://bücher.example").host, URL.canParse("nope"));
const params = new URLSearchParams({ b: 2, a: [1, 2] }); params.append("a", "="); params.sort(); console.log(params, `${params}`, params.size, [...params.keys()], new URLSearchParams());
try { new URL("/relative"); } catch (error) { console.log(error.name, error.message, { ...error }); }
console.log(url.parse("https://u:p@host.example:81/p/a?x=1&x=2#h", true), url.parse("/only?q").pathname, url.resolve("/a/b", "c"), url.format({ protocol: "https", hostname: "h", pathname: "p", query: { a: 1 } }));
console.log(url.pathToFileURL("/a b/#c").href, url.fileURLToPath("file:///a%20b"), querystring.parse("a=1&a=2&b=c+d&e"), querystring.stringify({ a: [1, 2], b: "c d" }));
E

### structuredClone
node - <<'E'
const original = { date: new Date(0), map: new Map([[1, { a: [1, , 2] }]]), set: new Set([/x/g]), bytes: Uint8Array.of(1), big: 1n, instance: new (class Point { x = 1; })() };
original.self = original; const copy = structuredClone(original);
console.log(copy, copy.self === copy, copy.map.get(1) !== original.map.get(1), structuredClone(new RangeError("r")) instanceof RangeError);
try { structuredClone({ f() {} }); } catch (error) { console.log(error.name, error.message); }
E

### events and abort signals
node - <<'E'
const util = require("util");
const EventEmitter = require("events");
class Job extends EventEmitter {}
function Old() { EventEmitter.call(this); } util.inherits(Old, EventEmitter);
const job = new Job(); job.on("step", (n) => console.log("on", n)).once("step", (n) => console.log("once", n)).prependListener("step", () => console.log("first"));
console.log(job.emit("step", 1), job.emit("step", 2), job.emit("other"), job.listenerCount("step"), job.eventNames(), new Old() instanceof EventEmitter);
try { job.emit("error", new Error("unheard")); } catch (error) { console.log(error.message); }
const target = new EventTarget(); target.addEventListener("ping", (event) => console.log(event.type, event.detail), { once: true });
for (const detail of [1, 2]) target.dispatchEvent(new CustomEvent("ping", { detail }));
const controller = new AbortController(); controller.signal.addEventListener("abort", () => console.log(controller.signal.reason.name)); controller.abort(); console.log(controller.signal);
(async () => { setImmediate(() => [1, 2, 3].forEach((n) => job.emit("n", n))); for await (const [n] of EventEmitter.on(job, "n")) { console.log(n); if (n === 2) break; } })();
E

### assertions and their messages
node - <<'E'
const assert = require("node:assert"); const strict = require("assert/strict");
assert.deepStrictEqual({ a: [new Set([{ b: 1 }]), new Map([[{}, NaN]]), new Date(0), Buffer.from("a")] }, { a: [new Set([{ b: 1 }]), new Map([[{}, NaN]]), new Date(0), Buffer.from("a")] });
assert.deepEqual({ a: "1" }, { a: 1 }); assert.notDeepStrictEqual([0], [-0]); assert.throws(() => null.x, TypeError); assert.throws(() => { throw new Error("boom"); }, { message: /oo/ });
for (const attempt of [
  () => assert(false, "mine"), () => assert.equal(1, 2), () => strict.equal(1, "1"), () => assert.strictEqual("a longer text", "a longer test"), () => assert.notStrictEqual(1, 1),
  () => assert.deepStrictEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3] }), () => strict.deepEqual([1, 2, 3], [1, 2]), () => assert.deepEqual({ a: 1 }, { a: 2 }), () => assert.strictEqual({}, {}),
  () => assert.match("abc", /x/), () => assert.throws(() => {}), () => assert.throws(() => { throw new Error("a"); }, /b/), () => assert.doesNotThrow(() => { throw new Error("a"); }), () => assert.fail(), () => assert.ifError(new Error("e")),
]) try { attempt(); } catch (error) { console.log(error.name, error.code, error.operator, error.generatedMessage, error.message); }
assert.rejects(async () => 1).catch((error) => console.log(error.message));
E
printf 'const assert = require("assert");\ntry { assert.ok([1].includes(2)); } catch (error) { console.log(error.message); }\n' > falsy.js; node falsy.js

### util
cat > main.js <<'E'
const util = require("util");
const options = { verbose: { type: "boolean", short: "v" }, out: { type: "string", short: "o", default: "x" }, tag: { type: "string", multiple: true }, n: { type: "string", short: "n" } };
console.log(util.parseArgs({ options, allowPositionals: true }));
for (const args of [["--nope"], ["--out"], ["stray"], ["--verbose=1"]]) try { util.parseArgs({ options, args }); } catch (error) { console.log(error.code, error.message); }
console.log(util.format("%s:%d", "a", 1, [2]), util.isDeepStrictEqual([{}], [{}]), util.stripVTControlCharacters("\x1b[31mred\x1b[0m"));
console.log(util.types.isPromise(Promise.resolve()), util.types.isDate({}), util.types.isRegExp(/a/), util.types.isAsyncFunction(async () => {}), util.types.isUint8Array(Buffer.alloc(1)), util.types.isProxy(new Proxy({}, {})));
util.callbackify(async (n) => n * 2)(2, (error, value) => console.log(error, value));
E
node main.js -vn5 --tag a --tag=b file -- --rest

### Request, Response and web streams
node --input-type=module - <<'E'
const headers = new Headers({ "Content-Type": "text/plain", B: "1" }); headers.append("b", "2"); console.log([...headers], headers.get("B"), headers.has("c"));
const response = Response.json({ a: 1 }, { status: 201 }); console.log(response.ok, response.headers.get("content-type"), await response.clone().text(), await response.json(), response.bodyUsed);
await response.text().catch((error) => console.log(error.name));
const request = new Request("https://example.com/a", { method: "post", body: new URLSearchParams({ q: "a b" }) }); console.log(request.method, [...request.headers], await request.text());
const blob = new Blob(["a", Uint8Array.of(98), new Blob(["c"])], { type: "text/plain" }); console.log(blob, await blob.slice(1).text());
for await (const text of new Blob(["é"]).stream().pipeThrough(new TextDecoderStream())) console.log(text);
console.log(await new Response(new ReadableStream({ start(controller) { controller.enqueue(Uint8Array.of(65)); controller.close(); } })).text());
E

### the test runner's verdict
cat > pass.test.mjs <<'E'
import assert from "node:assert/strict"; import { appendFileSync } from "node:fs"; import { after, before, beforeEach, describe, it, mock, test } from "node:test";
const note = (text) => appendFileSync("log", `${text}\n`);
describe("suite", () => {
  before(() => note("before")); beforeEach(() => note("each")); after(() => note("after"));
  it("one", () => note("one")); it.skip("skipped", () => note("no"));
  describe("inner", () => it("two", async () => note(await "two")));
});
test("mocks", async (t) => { const add = mock.fn((a, b) => a + b); add(1, 2); assert.equal(add.mock.calls[0].result, 3); await t.test("sub", () => note("sub")); });
test("callback", (t, done) => setTimeout(() => done(note("done")), 5));
E
echo 'require("node:test")("fails", () => require("assert").equal(1, 2))' > fail.test.js
node pass.test.mjs > /dev/null; echo $?; cat log; node fail.test.js > /dev/null; echo $?
node --test pass.test.mjs | grep -o ' \(tests\|pass\|fail\|skipped\) [0-9]*$'; node --test > /dev/null; echo $?

### the language as scripts use it
node - <<'E'
const log = '127.0.0.1 - [05/Mar/2024] "GET /a?b HTTP/1.1" 200\n10.0.0.2 - [06/Mar/2024] "POST /é HTTP/1.1" 500';
console.log([...log.matchAll(/^(?<ip>[\d.]+).*"(?<method>\p{Lu}+) (?<path>\S+).*" (?<status>\d+)$/gmu)].map(({ groups }) => ({ ...groups })));
console.log("Crème Brûlée".normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().padEnd(14, "."), "a-b_c".replace(/(?<=[-_])\w/g, (c) => c.toUpperCase()), [3, 1, 10].sort(), [1, [2, [3]]].flat(Infinity).findLast((n) => n < 3));
const memo = new Map(); const fib = (n) => (n < 2 ? BigInt(n) : (memo.get(n) ?? memo.set(n, fib(n - 1) + fib(n - 2)).get(n))); console.log(fib(200));
const sum = (n) => (n ? n + sum(n - 1) : 0); console.log(sum(8000), Math.max(...Array.from({ length: 50000 }, (_, i) => i)));
console.log(JSON.stringify({ a: undefined, d: new Date(0), n: NaN, m: new Map(), u: "\u2028é" }), JSON.parse('{"a":"1"}', (_, v) => (typeof v === "string" ? +v : v)), (0.5).toFixed(0), (1e21).toFixed(1), parseInt("0x1f"));
E
