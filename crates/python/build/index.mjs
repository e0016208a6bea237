// Builds the Python guest: runs the upstream interpreter once on prepare.py, and saves it as it then is.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import xz from "xz-decompress";
import { CARGO, run } from "../../../scripts/run.mjs";
import { snapshot } from "../../../scripts/wasm-snapshot.mjs";
import { MemorySystem } from "./memory-system.mjs";

const HERE = dirname(fileURLToPath(import.meta.url));
const LIBRARY = "/usr/local/lib/python314.zip";

export async function buildPython(folder) {
  const upstream = locateUpstream();
  const compressed = new Blob([readFileSync(join(upstream, "artifacts/python.wasm.xz"))]);
  const wasm = await buffer(new xz.XzReadableStream(compressed.stream()));
  const system = new MemorySystem(["python3", "/build/prepare.py"], {
    [LIBRARY]: readFileSync(join(upstream, "artifacts/python314.zip")),
    "/build/python.wasm": wasm,
    "/build/sources.zip": readFileSync(createRequire(import.meta.url).resolve("pyodide/python_stdlib.zip")),
    ...scriptsIn(HERE, "/build"),
    ...scriptsIn(join(HERE, "../guest"), "/guest"),
  });
  const { bashkit_run: runPython, memory } = await system.instantiate(wasm);
  // The second call is for `finish` in prepare.py.
  if (runPython() !== 0 || runPython() !== 0) throw new Error("The Python guest could not be prepared.");

  writeFileSync(join(folder, "python.wasm"), snapshot(system.files["/build/python.wasm"], memory));
  writeFileSync(join(folder, "python314.zip"), system.files[LIBRARY]);
  const notices = [join(HERE, "NOTICE.md"), join(upstream, "THIRD_PARTY_LICENSES.md")];
  writeFileSync(join(folder, "LICENSE.md"), notices.map((path) => readFileSync(path, "utf8")).join("\n"));
}

function locateUpstream() {
  const args = ["metadata", "--locked", "--format-version", "1", "--manifest-path", join(HERE, "Cargo.toml")];
  const { packages } = JSON.parse(run(CARGO, args, "pipe"));
  return dirname(packages.find(({ name }) => name === "bashkit-cpython-wasm").manifest_path);
}

function scriptsIn(source, target) {
  const names = readdirSync(source).filter((name) => name.endsWith(".py"));
  return Object.fromEntries(names.map((name) => [`${target}/${name}`, readFileSync(join(source, name))]));
}
