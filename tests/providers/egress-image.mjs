// The test image has no git, curl or Python, and no registry is used. So they are copied in from a Debian host.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { scratchFolder } from "../support.mjs";
import { docker, ownImage, RUN } from "./docker-engine.mjs";

const PROGRAMS = ["/usr/bin/curl", "/usr/bin/git", "/usr/bin/python3"];
const GIT_HELPERS = ["/usr/lib/git-core/git-remote-http", "/usr/lib/git-core/git-remote-https"];
const PIP = "/usr/lib/python3/dist-packages/pip";

export const lacksPrograms =
  ![...PROGRAMS, ...GIT_HELPERS, PIP].every(existsSync) && "needs Debian's curl, git and python3-pip";

export async function imageWithPrograms() {
  const library = join("/usr/lib", basename(realpathSync("/usr/bin/python3")));
  const modules = readdirSync(join(library, "lib-dynload")).map((name) => join(library, "lib-dynload", name));
  const linked = execFileSync("ldd", [...PROGRAMS, ...GIT_HELPERS, ...modules], { encoding: "utf8" });
  // /lib is a link in the image, and a library must keep its own name.
  const libraries = linked.match(/(?<==> )\/\S+/g).map((path) => join(realpathSync(dirname(path)), basename(path)));
  const paths = new Set([...PROGRAMS, ...GIT_HELPERS, ...libraries, library, PIP]);
  const [archive, image] = [join(scratchFolder(), "programs.tar"), `localhost/${RUN}:programs`];
  const unused = ["--exclude=config-3*", "--exclude=test"];
  execFileSync("tar", ["-chf", archive, ...unused, "-C", "/", ...[...paths].map((path) => path.slice(1))]);
  const container = await docker("create", await ownImage("base"));
  execFileSync("sh", ["-c", 'docker cp - "$0:/" < "$1"', container, archive]);
  await docker("commit", container, image);
  await docker("rm", container);
  return image;
}
