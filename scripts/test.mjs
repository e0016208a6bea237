// Runs every test: Rust's, and then each tests/*/*.test.mjs. Node.js 20 has no globs, and Windows' shell none either.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { CARGO, ROOT, run } from "./run.mjs";

const files = readdirSync(join(ROOT, "tests"), { recursive: true }).filter((name) => name.endsWith(".test.mjs"));

run(CARGO, ["test", "--locked", "--workspace", "--exclude", "tenantbox", "--quiet"]);
run(process.execPath, ["--test", "--test-reporter=spec", ...files.sort().map((name) => join("tests", name))]);
