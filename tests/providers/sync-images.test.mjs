// The sync on images that lack bash and GNU's find, which are made here from what the host has.
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { scratchFolder } from "../support.mjs";
import { DOCKER } from "./support.mjs";
import { syncCases } from "./sync-cases.mjs";

const BUSYBOX = "/bin/busybox";
const output = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

function busyboxImage(name) {
  const [root, archive] = [scratchFolder(), join(scratchFolder(), "image.tar")];
  mkdirSync(join(root, "bin"));
  mkdirSync(join(root, "usr/bin"), { recursive: true });
  copyFileSync(BUSYBOX, join(root, BUSYBOX));
  for (const applet of output(BUSYBOX, "--list").split("\n")) {
    if (applet !== "busybox") symlinkSync("busybox", join(root, "bin", applet));
  }
  output("tar", "-C", root, "-cf", archive, "bin", "usr");
  output("docker", "import", archive, name);
}

function bareImage(name) {
  const programs = ["bash", "find", "sed", "cmp"].map((program) => `/usr/bin/${program}`);
  const container = output("docker", "create", "--network=none", DOCKER.provider.image, "rm", ...programs);
  output("docker", "start", "--attach", container);
  output("docker", "commit", container, name);
  output("docker", "rm", container);
}

function onImage(title, make, skip) {
  const image = `localhost/sync-${make.name.toLowerCase()}:${process.pid}`;
  if (!skip) {
    make(image);
    after(() => output("docker", "rmi", "--force", image));
  }
  syncCases(title, { provider: { name: "docker", image }, skip, hasGnuTools: false });
}

const isStatic = spawnSync(BUSYBOX).status === 0 && spawnSync("ldd", [BUSYBOX]).status !== 0;
onImage("busybox", busyboxImage, DOCKER.skip || (!isStatic && `there is no static ${BUSYBOX}`));
onImage("dash, coreutils and tar alone", bareImage, DOCKER.skip);
