// The engine under test, through the docker command. Others may use it too, so all that a run makes has the run's name.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { scratchFolder, until } from "../support.mjs";
import { DOCKER } from "./support.mjs";

export const RUN = `tenantbox-test-${randomBytes(6).toString("hex")}`;

const BUSYBOX = ["/usr/bin/busybox", "/bin/busybox"].find(isStatic);
export const lacksBusybox = !BUSYBOX && "install busybox-static to make a second image";

function isStatic(program) {
  return spawnSync(program, ["true"]).status === 0 && spawnSync("ldd", [program]).status !== 0;
}

export async function docker(...args) {
  return (await promisify(execFile)("docker", args)).stdout.trim();
}

export async function inspect(id) {
  return JSON.parse(await docker("inspect", id))[0];
}

/** The ids of the containers, in any state, whose image has `name` in its own. */
export async function containersOf(name, ...filters) {
  const flags = filters.flatMap((filter) => ["--filter", filter]);
  const lines = (await docker("ps", "--all", "--no-trunc", "--format", "{{.ID}} {{.Image}}", ...flags)).split("\n");
  return lines.filter((line) => line.includes(name)).map((line) => line.split(" ")[0]);
}

export const sandboxes = () => containersOf(RUN, "label=tenantbox.sandbox");

/** The test image, under a name of this run's. */
export async function ownImage(tag) {
  const name = `localhost/${RUN}:${tag}`;
  await docker("tag", DOCKER.provider.image, name);
  return name;
}

/** The test image, after root has run `script` in it. */
export async function changedImage(tag, script) {
  const [name, container] = [`localhost/${RUN}:${tag}`, `${RUN}-${tag}`];
  await docker("run", "--name", container, "--user=0", "--network=none", await ownImage("base"), "sh", "-c", script);
  await docker("commit", container, name);
  await docker("rm", container);
  return name;
}

export async function removeAll() {
  const left = await containersOf(RUN);
  if (left.length > 0) await docker("rm", "--force", ...left);
  const images = (await docker("images", "--format", "{{.Repository}}:{{.Tag}}")).split("\n");
  await docker("rmi", ...images.filter((name) => name.includes(RUN)));
}

/** An engine that has no containers, and answers so when asked for one. `requests` has the methods other than GET. */
export async function startStandIn(t, status, body) {
  const requests = [];
  const server = createServer(({ method, url }, response) => {
    if (method === "GET") return response.end(JSON.stringify(url.endsWith("/version") ? { ApiVersion: "1.41" } : []));
    requests.push(method);
    return method === "POST" ? response.writeHead(status).end(JSON.stringify(body)) : response.writeHead(204).end();
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { serverUrl: `tcp://127.0.0.1:${server.address().port}`, requests };
}

/** A tar of a root that has BusyBox and `files`, and no /etc, /tmp or /home. */
function busyboxLayer(files) {
  const root = join(scratchFolder(), "root");
  mkdirSync(join(root, "bin"), { recursive: true });
  copyFileSync(BUSYBOX, join(root, "bin/busybox"));
  const applets = execFileSync(BUSYBOX, ["--list"], { encoding: "utf8" }).trim().split("\n");
  for (const applet of applets.filter((name) => name !== "busybox")) symlinkSync("busybox", join(root, "bin", applet));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return execFileSync("tar", ["-C", root, "-c", "."], { maxBuffer: 64 << 20 });
}

export async function busyboxImage(tag, files = {}) {
  const [name, archive] = [`localhost/${RUN}:${tag}`, join(scratchFolder(), "layer.tar")];
  writeFileSync(archive, busyboxLayer(files));
  await docker("import", archive, name);
  return name;
}

/** Answers one request from files. The engine tries TLS first, which the first byte gives away. */
const serveScript = ({ username, password }) => String.raw`
read -r -n 1 first; case $first in G|H) ;; *) exit ;; esac
read -r method path _
while read -r name scheme login && [ -n "$scheme" ]; do
  case $name$login in Authorization:${btoa(`${username}:${password}`)}?) is_known=1 ;; esac
done
answer() { printf 'HTTP/1.1 %s\r\nConnection: close\r\n%s\r\nContent-Length: %s\r\n\r\n' "$1" "$2" "$3"; }
if [ "$path" = /hello ]; then answer '200 OK' 'Content-Type: text/plain' 5; printf hello
elif [ -z "$is_known" ]; then answer '401 Unauthorized' 'WWW-Authenticate: Basic realm="test"' 0
elif [ ! -f "$path" ]; then answer '404 Not Found' 'Content-Type: text/plain' 0
else
  answer '200 OK' 'Content-Type: application/vnd.docker.distribution.manifest.v2+json' $(wc -c < "$path")
  [ $first = H ] || cat "$path"
fi`;

/** The files of a registry with one image, `RUN:latest`, whose layer no engine has seen. */
function registryFiles(architecture) {
  const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  const files = {};
  const blob = (type, bytes) => {
    files[`v2/${RUN}/blobs/${digestOf(bytes)}`] = bytes;
    return { mediaType: `application/vnd.docker.${type}`, size: bytes.length, digest: digestOf(bytes) };
  };
  const layer = busyboxLayer({ origin: RUN });
  const config = { os: "linux", architecture, config: {}, rootfs: { type: "layers", diff_ids: [digestOf(layer)] } };
  const manifest = JSON.stringify({
    schemaVersion: 2,
    mediaType: "application/vnd.docker.distribution.manifest.v2+json",
    config: blob("container.image.v1+json", JSON.stringify(config)),
    layers: [blob("image.rootfs.diff.tar.gzip", gzipSync(layer))],
  });
  return {
    ...files,
    [`v2/${RUN}/manifests/latest`]: manifest,
    [`v2/${RUN}/manifests/${digestOf(manifest)}`]: manifest,
  };
}

/**
 * A registry that wants `login`. It is a container, since the engine's loopback need not be this process's. The engine
 * reaches it at `host`, and a container with a network gets "hello" from `helloUrl`.
 */
export async function startRegistry(login) {
  const files = registryFiles(await docker("version", "--format", "{{.Server.Arch}}"));
  const image = await busyboxImage("registry", { ...files, serve: serveScript(login) });
  const listen = ["nc", "-ll", "-p", "5000", "-e", "sh", "/serve"];
  const id = await docker("run", "--detach", "--publish", "127.0.0.1::5000", image, ...listen);
  await until(async () => (await docker("exec", id, "netstat", "-ltn")).includes(":5000"));
  const { Ports, Networks } = (await inspect(id)).NetworkSettings;
  return {
    host: `127.0.0.1:${Ports["5000/tcp"][0].HostPort}`,
    helloUrl: `http://${Networks.bridge.IPAddress}:5000/hello`,
  };
}
