// What the tests of backup, export and import share.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createTenantHome } from "tenantbox";
import { scratchFolder } from "../support.mjs";

const hasGnuTar = spawnSync("tar", ["--version"], { encoding: "utf8" }).stdout?.includes("GNU tar");
export const NEEDS_GNU = { skip: !(hasGnuTar && process.platform === "linux") && "it needs GNU tar, on Linux" };

/** Makes a tree with one of everything. It runs on the host, and in the sandbox. */
export const AWKWARD_TREE = String.raw`
  long=$(printf 'n%.0s' {1..150})
  mkdir -p src/empty locked "$long/$long"
  echo plain > src/a.txt; : > src/nothing; seq 100000 > big
  printf '#!/bin/sh\n' > run.sh; chmod 751 run.sh
  echo inside > locked/file; chmod 400 locked/file; chmod 700 locked
  echo deep > "$long/$long/$long"
  echo bytes > $'latin\xe9'; echo bytes > "$long"$'\xff\n='; echo wide > 'ünï 😀'
  ln src/a.txt src/hard; ln "$long/$long/$long" zlink
  ln -s src/a.txt near; ln -s /no/such/place broken; ln -s "$long/$long/$long" far
  for at in 1 2 3 4 5 6 7; do printf "piece $at" | dd of=sparse bs=1M seek=$at conv=notrunc status=none; done
  truncate -s 9M sparse; truncate -s 2M void
  find . -mindepth 1 -exec touch -h -d '2021-02-03 04:05:06 UTC' {} +
  touch -d '1960-01-01 00:00:00 UTC' src/nothing
`;

/** Prints all that a transfer must keep of the current folder, in a form that bytes of any kind survive. */
const DESCRIBE = String.raw`{
  find . -mindepth 1 \( -type d -printf '%p %m %T@\0' -o -printf '%p %y %m %T@ %s %n %l\0' \) | LC_ALL=C sort -z
  find . -type f -print0 | LC_ALL=C sort -z | xargs -0r cksum
} | tr '\0' '\n' | cat -v`;

/** Runs real bash, in `folder`. */
export function onHost(folder, script) {
  const env = { PATH: process.env.PATH, LC_ALL: "C.UTF-8", TZ: "UTC" };
  return execFileSync("bash", ["-ec", `umask 022; ${script}`], { cwd: folder, env, encoding: "utf8" });
}

export async function inSandbox(session, script) {
  const { stdout, stderr, exitCode } = await session.bash(script);
  assert.deepEqual({ stderr, exitCode }, { stderr: "", exitCode: 0 });
  return stdout;
}

export const describeHost = (folder) => onHost(folder, DESCRIBE);
export const describeSandbox = (session) => inSandbox(session, DESCRIBE);

/** Opens a volume's file in this process, wherever the tests' other homes are. */
export async function openFile(t, volumePath) {
  const home = await createTenantHome({ tenantId: "test", volumePath });
  t.after(() => home.close());
  return { home, session: await home.openSession("main") };
}

/** A new folder on the host with these files. */
export function hostFolder(files = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Every path in the volume, relative to /workspace. */
export async function namesIn(home) {
  const entries = await home.volume.listFiles(".", { depth: Infinity });
  return entries.map(({ path }) => path.slice("/workspace/".length));
}

/** The blocks of an archive's member, for those that no tar would write. */
export function member({ name, type = "0", link = "", content = "", size = content.length }) {
  const header = Buffer.alloc(512);
  const fields = { 0: name, 100: "0000644", 124: size.toString(8), 136: "0", 148: " ".repeat(8), 156: type, 157: link };
  for (const [offset, text] of Object.entries({ ...fields, 257: "ustar\x0000" })) header.write(text, Number(offset));
  header.write(`${header.reduce((sum, byte) => sum + byte).toString(8)}\0`, 148);
  return Buffer.concat([header, Buffer.from(content), Buffer.alloc(-content.length & 511)]);
}

export const archiveOf = (...members) => Buffer.concat([...members.map(member), Buffer.alloc(1024)]);

/** The path of a new file on the host. */
export const hostFile = (content) => join(hostFolder({ file: content }), "file");
