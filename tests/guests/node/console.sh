### primitives and format specifiers
node - <<'E'
console.log(1 + 2, "text", null, undefined, true, -0, 1e21, 10n, Symbol("s"), NaN, 0.1 + 0.2, 1 / 3, 5e-7);
console.log("%s is %d years, %i%% of %f", "Ada", "36", 50.9, "1.5kg", "extra", { a: 1 });
console.log("%j %O %c|%s %s %s", { a: [1] }, { b: { c: 2 } }, "color: red", [1, [2, [3]]], { toString: () => "own" });
console.log("100%", "%d", "%%"); console.log("%%"); console.log(); console.log("%s", new Date(0), "%s", 12n);
console.log(["it's", 'say "hi"', `'"`, "tab\t\n\x1b\x7f\\", "é😀", "\ud800"]);
E

### objects break their lines
node - <<'E'
const user = { id: 1, name: "Ada Lovelace", email: "ada@example.com", tags: ["math", "code"] };
console.log(user, { ...user, address: { street: "12 St James's Square", city: "London", geo: { lat: 51.5, at: [1] } } });
console.log([user, user], { a: { b: { c: {} } } }, { a: { b: { c: { d: 1 } } } }, [[[[1]]]], [[[[]]]]);
console.log({ "a-b": 1, 2: 2, $x: 3, _y: 4, [Symbol("k")]: 5, get g() { return 1; }, set s(v) {}, get b() {}, set b(v) {} });
console.log({ text: "line one\nline two is quite a bit longer than the first one was\nline three ends it all at last" });
for (let n = 60; n < 76; n += 3) console.log({ key: "x".repeat(n) }, ["y".repeat(n)]);
E

### arrays are set in columns
node - <<'E'
const upTo = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
for (const n of [6, 7, 16, 17, 27, 100, 101, 130]) console.log(upTo(n));
console.log(upTo(20, (i) => i ** 5), upTo(26, (i) => String.fromCharCode(97 + i)), upTo(12, (i) => "word".repeat(i % 4)));
console.log(upTo(8, (i) => [i, i * i]), upTo(7, (id) => ({ id })), { deep: { list: upTo(30, (i) => i / 4) } });
console.log(upTo(10, (i) => "日本".repeat(i % 3)), upTo(9, (i) => (i % 2 ? i : null)), upTo(120, (i) => `row ${i}`));
console.log([1, , , 4], new Array(5), Object.assign([1, 2], { extra: true }), "abc".match(/(?<x>b)/));
E

### collections, dates and binary data
node - <<'E'
console.log(new Map([["a", { x: 1 }], [{ k: 1 }, new Set([1, "two"])]]), new Map(), new Set(), new WeakMap());
console.log(new Set(Array.from({ length: 30 }, (_, i) => `item ${i}`)), { a: { b: { c: new Map([[1, 2]]) } } });
console.log(new Date(0), [new Date(NaN)], /a[/]b/gi, new Uint8Array([1, 2]), new Float64Array(30), new ArrayBuffer(3));
console.log(Buffer.from("héllo"), Buffer.alloc(60), Buffer.alloc(0), { b: Buffer.from([1]) }, new DataView(new ArrayBuffer(2)));
console.log(new Number(1), new String("ab"), Object(1n), new Boolean(false), JSON, Math.max);
const map = new Map([["a", 1], ["b", 2]]);
console.log(map.keys(), map.values(), map.entries(), new Set([1]).values(), [1].values(), (function* () {})());
E

### classes, functions and prototypes
node - <<'E'
class Shape { constructor(name) { this.name = name; } #secret = 1; static count = 0; }
class Circle extends Shape { r = 2; get [Symbol.toStringTag]() { return "Round"; } }
class List extends Array {} class Registry extends Map {}
console.log(new Shape("s"), new Circle("c"), Shape, Circle, List.of(1, 2), new Registry([[1, 2]]), class {});
console.log(function named() {}, () => {}, async function load() {}, function* g() {}, Object.assign(() => {}, { a: 1 }));
console.log(Object.create(null), Object.assign(Object.create(null), { a: 1 }), Object.create({ inherited: 1 }));
console.log({ a: { b: { c: new Shape("deep"), d: Object.assign(Object.create(null), { a: 1 }) } } });
(function () { console.log(arguments); })(1, "a");
console.log(new Proxy({ a: 1 }, { get() { throw new Error("trapped"); } }));
const rejected = Promise.reject(3); rejected.catch(() => {});
console.log(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected);
E

### cycles, options and custom inspection
node - <<'E'
const { inspect } = require("util");
const a = { name: "a", list: [] }; a.self = a; a.list.push(a, { back: a.list });
console.log(a);
const deep = { z: 1, a: { b: { c: { d: { e: [1, 2, { f: "g" }] } } } } };
console.log(inspect(deep, { depth: null }), inspect(deep, false, 0), inspect(deep, { depth: 9, breakLength: Infinity }));
console.log(inspect(deep, { compact: false, sorted: true }), inspect({ n: 1, s: "x", u: undefined, d: null }, { colors: true }));
console.log(inspect([1, 2, 3], { maxArrayLength: 1 }), inspect("long text", { maxStringLength: 4 }), inspect(1234567, { numericSeparator: true }));
console.log(inspect(deep, { compact: true, depth: 5, breakLength: Infinity }), inspect(deep, { compact: 1, depth: 5 }));
console.dir(deep, { depth: 0 });
console.log([{ [inspect.custom]: () => "Money<5>" }, { [inspect.custom]: () => ({ other: 1 }) }]);
E

### errors with properties and causes
node - <<'E' | grep -v '^ *at \|lines matching\|^ *}$' 
class HttpError extends Error { constructor(status) { super(`status ${status}`); this.name = "HttpError"; } }
class Plain extends Error {}
for (const error of [new TypeError("bad"), new HttpError(404), new Plain("p"), new Error()]) console.log(error, String(error));
const bare = Object.assign(new Error("bare", { cause: "why" }), { code: 7 });
bare.stack = "Error: bare";
console.log(bare, [bare], JSON.stringify(bare), typeof new Error("x").stack, new Error("x").stack.split("\n")[0]);
E

### console.table
node - <<'E'
console.table([{ name: "Ada", age: 36 }, { name: "Grace", city: "New York" }, { name: "日本", age: null }]);
console.table({ a: { x: 1, y: [1, 2, 3, 4] }, b: { x: { p: 1, q: 2, r: 3 } } });
console.table([["a", 1], ["b", 2]]); console.table([1, "two", { x: 1 }]); console.table([{ a: 1, b: 2 }], ["b"]);
console.table(new Map([["k", { v: 1 }]])); console.table(new Set([1])); console.table([]); console.table("plain");
E

### groups, counts and the two streams
node - <<'E'
console.group("outer"); console.log("a\nb", { k: 1 }); console.group(); console.info("in"); console.groupEnd(); console.groupEnd();
console.count(); console.count("x"); console.count(); console.countReset(); console.count();
console.error("error %d", 1); console.warn({ w: 1 }); console.debug("debug"); console.assert(1 === 2, "is %s", "off"); console.assert(true);
process.stdout.write("no newline"); process.stdout.write(Buffer.from([0x21, 0x0a])); process.stdout.write("41", "hex", () => console.log("!"));
const write = process.stdout.write; let seen = "";
process.stdout.write = (text) => { seen += text; return true; };
console.log("captured"); process.stdout.write = write; console.log(JSON.stringify(seen), process.stdout.isTTY);
E

### the messages of common errors
node - <<'E'
const user = { profile: null }; const fixed = 1;
for (const attempt of [
  () => user.profile.name,
  () => user.missing.name,
  () => { user.missing.name = 1; },
  () => user.greet(),
  () => nowhere,
  () => { fixed = 2; },
  () => { early; let early; },
  () => new Array(-1),
  () => new Date("nope").toISOString(),
  () => [].reduce((a, b) => a + b),
  () => 1n + 1,
  () => JSON.stringify({ n: 1n }),
  () => decodeURIComponent("%"),
  () => (function down() { down(); })(),
  ...["", "{a:1}", "[1,]", '{"a":1,}', "nope", '{"a":1} x', '{"a":', undefined, "<html><body>Not found, and a long page</body></html>", '{\n "a": 1\n "b": 2}', "{'a':1}", '["a" "b"]', '"open'].map((text) => () => JSON.parse(text)),
]) try { attempt(); } catch (error) { console.log(`${error.name}: ${error.message}`); }
E

### numbers for people
node - <<'E'
const n = 1234567.891;
console.log(n.toLocaleString(), (-0.5).toLocaleString("en-US"), (1e21).toLocaleString(), 123456789n.toLocaleString(), (1.005).toLocaleString("en", { maximumFractionDigits: 2 }));
for (const locale of ["en-US", "en-GB", "en-IN", "de-DE", "fr-FR", "es-ES", "pt-BR", "ja-JP", "nl"])
  console.log(n.toLocaleString(locale), (1234).toLocaleString(locale), (-n).toLocaleString(locale, { style: "currency", currency: locale === "nl" ? "EUR" : "USD" }).length, n.toLocaleString(locale, { style: "currency", currency: "EUR" }), (0.256).toLocaleString(locale, { style: "percent" }));
const usd = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
console.log([0, -3.5, 1e6, 0.005].map(usd.format), n.toLocaleString("en-US", { style: "currency", currency: "JPY" }), n.toLocaleString("en-US", { style: "currency", currency: "CHF", maximumFractionDigits: 0 }));
console.log([999, 1234, 15300, 999999, 2.5e9].map(Intl.NumberFormat("en", { notation: "compact" }).format), (0.1234).toLocaleString(undefined, { style: "percent", minimumFractionDigits: 1 }));
console.log(n.toLocaleString("en-US", { maximumSignificantDigits: 3 }), (5).toLocaleString("en-US", { minimumIntegerDigits: 2, minimumFractionDigits: 2, signDisplay: "always" }), n.toFixed(1), n.toPrecision(3), n.toExponential(2), (255).toString(16), [1000, 2000].toLocaleString());
E

### dates for people
node - <<'E'
const date = new Date("2024-03-05T14:07:09.045Z");
console.log(String(date), date.toUTCString(), date.toDateString(), date.toTimeString());
for (const locale of [undefined, "en-GB", "en-CA", "en-AU", "de-DE", "fr-FR", "sv-SE"]) {
  console.log(date.toLocaleString(locale), "|", date.toLocaleDateString(locale), "|", date.toLocaleTimeString(locale));
  console.log(date.toLocaleDateString(locale, { year: "numeric", month: "long", day: "numeric" }), date.toLocaleString(locale, { month: "long" }));
}
for (const options of [
  { weekday: "long" }, { month: "short", day: "numeric" }, { month: "long", year: "numeric" }, { dateStyle: "full" }, { dateStyle: "medium", timeStyle: "short" },
  { dateStyle: "short" }, { dateStyle: "long", timeStyle: "long" }, { hour: "2-digit", minute: "2-digit" }, { hour12: false }, { hour: "numeric" },
  { year: "numeric", month: "2-digit", day: "2-digit" }, { weekday: "short", month: "short", day: "numeric", year: "numeric" },
  { timeZone: "America/New_York", timeZoneName: "short" }, { timeZone: "Asia/Kolkata", timeZoneName: "short" }, { timeZone: "Asia/Tokyo" },
]) console.log(date.toLocaleString("en-US", options), "|", new Intl.DateTimeFormat("en-US", options).format(date));
console.log(Intl.DateTimeFormat().resolvedOptions().timeZone, new Intl.DateTimeFormat("en-US").formatToParts(date));
console.log(["March 7, 2020 10:00", "2020-03-07 10:00:00", "3/7/2020", "Sat, 07 Mar 2020 10:00:00 GMT", "2020-03", "7 Mar 2020", "2020/03/07", "soon"].map((text) => new Date(text)));
E
TZ=Europe/Berlin node -p 'const d = new Date("2024-07-01T10:00:00Z"); [d.getHours(), d.getTimezoneOffset(), d.toLocaleString(), new Date(2024, 0, 1)]'

### text sorts as people expect
node - <<'E'
const words = ["banana", "Apple", "apple", "Éclair", "eclair", "zebra", "Zoo", "_x", "10", "9", "a b", "a-b", "ab", "a.b", "file10", "file2", "", "ß", "st", "Ø", "@me"];
console.log(words.toSorted((a, b) => a.localeCompare(b)).join());
console.log(words.toSorted(new Intl.Collator("en", { numeric: true, sensitivity: "base" }).compare).join());
console.log("a".localeCompare("B"), "a".localeCompare("á", "en", { sensitivity: "base" }), "1.10.0".localeCompare("1.9.0", undefined, { numeric: true }));
console.log(new Intl.ListFormat("en").format(["a", "b", "c"]), new Intl.PluralRules("en", { type: "ordinal" }).select(22), new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-1, "day"));
console.log([...new Intl.Segmenter().segment("é👩‍👩‍👧🇩🇪!")].map(({ segment }) => segment));
E
