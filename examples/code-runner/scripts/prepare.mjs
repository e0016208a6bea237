// What has to be there before the app can be bundled.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const APP = fileURLToPath(new URL("..", import.meta.url));

const { dependencies } = JSON.parse(readFileSync(join(APP, "package.json"), "utf8"));

/** The tenantbox repository round this folder. A copy of the app that has installed the package needs none. */
export const CHECKOUT = "tenantbox" in dependencies ? undefined : join(APP, "../..");

function fail(message) {
  console.error(message);
  process.exit(1);
}

function npm(cwd, args) {
  // On Windows npm is a batch file, which only a shell can start.
  const { status, error } = spawnSync(`npm ${args}`, { cwd, shell: true, stdio: "inherit" });
  if (status !== 0) fail(`\`npm ${args}\` failed in ${cwd}. ${error?.message ?? "Its output is above."}`);
}

export function buildCheckout() {
  if (!CHECKOUT) return;
  const has = (path) => existsSync(join(CHECKOUT, path));
  if (!has("crates")) fail(`This copy is outside tenantbox's repository. Install tenantbox's tarball in ${APP}.`);
  if (["tenantbox.node", "guests", "dist/index.js", "node_modules"].every(has)) return;
  console.log("Building tenantbox. This needs Rust, and takes some minutes the first time.");
  npm(CHECKOUT, "run build");
}

export function installPackages() {
  const modified = (path) => statSync(join(APP, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified("node_modules/.package-lock.json") >= modified("package-lock.json")) return;
  console.log("Installing the code runner's packages.");
  npm(APP, "ci --ignore-scripts --include=dev --no-audit --no-fund");
}
