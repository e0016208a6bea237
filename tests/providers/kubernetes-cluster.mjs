// The cluster under test, through kubectl. Others may use it too, so each run works in namespaces of its own.
import { execFile, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT, scratchFolder, until } from "../support.mjs";

export async function kubectl(...args) {
  return (await promisify(execFile)(process.env.KUBECTL ?? "kubectl", args)).stdout.trim();
}

export function jsonFile(value) {
  const path = join(scratchFolder(), "file.json");
  writeFileSync(path, JSON.stringify(value));
  return path;
}

/** A namespace with the shipped RBAC manifest in it, and a kubeconfig that has that role and no more. */
export async function createNamespace() {
  const name = `tenantbox-test-${randomBytes(6).toString("hex")}`;
  const inside = (...args) => kubectl("--namespace", name, ...args);
  const list = async (kind, ...flags) => JSON.parse(await inside("get", kind, "--output=json", ...flags)).items;
  await kubectl("create", "namespace", name);
  await inside("apply", "--filename", join(ROOT, "deploy/kubernetes/rbac.yaml"));
  await until(async () => (await inside("get", "serviceaccount/default", "--ignore-not-found")) !== "");

  const token = await inside("create", "token", "tenantbox", "--duration=2h");
  const [{ cluster }] = JSON.parse(await kubectl("config", "view", "--minify", "--flatten", "--output=json")).clusters;
  const kubeconfig = jsonFile({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace: name } }],
    "current-context": "test",
  });
  return {
    name,
    cluster,
    token,
    kubeconfig,
    kubectl: inside,
    pods: (label = "tenantbox.pod") => list("pods", "--selector", label),
    policies: () => list("networkpolicies"),
    /** The names of its pods and policies. */
    objects: async () => (await list("pods,networkpolicies")).map(({ metadata }) => metadata.name),
    remove: () => kubectl("delete", "namespace", name, "--wait=false"),
  };
}

export const lacksMounts = spawnSync("unshare", ["--mount", "true"]).status !== 0 && "it takes root, to mount files";

/** Runs an ES module's source with the files and variables that a kubelet gives a pod, and with no kubeconfig. */
export function runAsIfInPod({ name, cluster, token }, source) {
  const home = scratchFolder();
  writeFileSync(join(home, "token"), token);
  writeFileSync(join(home, "namespace"), name);
  writeFileSync(join(home, "ca.crt"), cluster["certificate-authority-data"], "base64");
  const { hostname, port } = new URL(cluster.server);
  const { PATH } = process.env;
  const env = { PATH, HOME: home, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port || "443" };
  const account = "/var/run/secrets/kubernetes.io/serviceaccount";
  const script = `mount -t tmpfs none /var/run && mkdir -p ${account} && cp ~/* ${account} && exec "$@"`;
  const node = [process.execPath, "--input-type=module", "-e", source];
  return promisify(execFile)("unshare", ["--mount", "sh", "-c", script, "sh", ...node], { cwd: ROOT, env });
}
