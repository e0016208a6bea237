// Installs the development packages if they are missing or old, and builds dist/, guests/ and tenantbox.node.
// TENANTBOX_PROFILE names Cargo's profile, which is "release" by default.
import { copyFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { CARGO, npm, ROOT, run } from "./run.mjs";

function installPackages() {
  const modified = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isInstalled = modified("node_modules/typescript") > 0;
  const isInstalling = ["install", "ci"].includes(process.env.npm_command);
  if (isInstalled && (isInstalling || modified("node_modules/.package-lock.json") >= modified("package-lock.json")))
    return;
  // The npm that started this script passes its own flags down, such as --dry-run and --global.
  npm("ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund", "--no-dry-run", "--no-global");
}

function buildAddon() {
  const profile = process.env.TENANTBOX_PROFILE ?? "release";
  // Cargo says where it put the library, which depends on the platform and on CARGO_TARGET_DIR.
  const args = ["build", "--locked", "--profile", profile, "--message-format", "json-render-diagnostics"];
  const messages = run(CARGO, args, "pipe")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { filenames } = messages.findLast(({ target, filenames }) => target?.name === "tenantbox" && filenames);
  const addon = join(ROOT, "tenantbox.node");
  // Writing over it would crash a process that has it loaded.
  rmSync(addon, { force: true });
  copyFileSync(
    filenames.find((name) => /\.(so|dylib|dll)$/.test(name)),
    addon,
  );
}

/** Fills the cache of compiled guests, which the first home to use them would otherwise wait for. */
function compileGuests() {
  const options = { tenantId: "build", volumePath: ":memory:", sandbox: { javascript: true, python: true } };
  run(process.execPath, [
    "-e",
    `require("./").createTenantHome(${JSON.stringify(options)}).then((home) => home.close())`,
  ]);
}

installPackages();
rmSync(join(ROOT, "dist"), { recursive: true, force: true });
npm("run", "--silent", "build:js");
run(process.execPath, ["scripts/build-guests.mjs"]);
buildAddon();
compileGuests();
