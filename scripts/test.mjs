// Runs every test: Rust's, and then each *.test.mjs under tests/ and examples/. Node.js 20 has no globs, and Windows'
// shell none either.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DOCKER, KUBERNETES, LOCAL } from "../tests/providers/support.mjs";
import { CARGO, installIfStale, ROOT, run } from "./run.mjs";

const AREAS = ["tests", "examples"];
/** `cargo test` leaves these crates out, as it would build wasmtime and the providers' clients a second time. */
const TESTED_THROUGH_API = [
  "tenantbox",
  ...["wasm", "python", "javascript", ...readdirSync(join(ROOT, "providers"))].map((name) => `tenantbox-${name}`),
];

function entriesOf(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).filter(({ name }) => name !== "node_modules");
}

function testsIn(folder) {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return testsIn(path);
    return path.endsWith(".test.mjs") ? [path] : [];
  });
}

/** Heavy dependencies are in private packages, since an install from a git URL fetches the root's. */
function packagesIn(area) {
  const folders = entriesOf(area).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => join(area, name)).filter((path) => existsSync(join(ROOT, path, "package.json")));
}

for (const folder of AREAS.flatMap(packagesIn)) installIfStale(folder);
const exclusions = TESTED_THROUGH_API.flatMap((name) => ["--exclude", name]);
run(CARGO, ["test", "--locked", "--workspace", ...exclusions, "--quiet"]);
run(process.execPath, ["--test", "--test-reporter=spec", ...AREAS.flatMap(testsIn).sort()]);
// The totals above leave out the tests of a suite that was skipped whole.
for (const { provider, skip } of [LOCAL, DOCKER, KUBERNETES]) {
  if (skip) console.log(`Skipped the tests on ${provider.name}: ${skip}.`);
}
