// The providers that this machine can test. A Docker engine or a cluster is used only when a variable says so.
import { spawnSync } from "node:child_process";

const image = process.env.SANDBOX_TEST_IMAGE;

/** Why the tests are skipped, or false. They never fall back on a default socket or kubeconfig. */
function unlessTold(variable, what, address) {
  if (process.env[variable] !== "1") return `set ${variable}=1 to test on ${what} ${address}`;
  if (!process.env[address]) throw new Error(`${variable} is set, so ${address} must be too.`);
  if (!image) throw new Error(`${variable} is set, so SANDBOX_TEST_IMAGE must name an image with bash and coreutils.`);
  return false;
}

const hasBubblewrap = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]).status === 0;

export const LOCAL = { provider: { name: "local" }, skip: !hasBubblewrap && "bubblewrap is missing, or may not run" };

export const DOCKER = {
  provider: { name: "docker", image },
  skip: unlessTold("TENANTBOX_TEST_DOCKER", "the engine at", "DOCKER_HOST"),
};

export const KUBERNETES = {
  provider: { name: "kubernetes", image },
  skip: unlessTold("TENANTBOX_TEST_KUBERNETES", "the cluster in", "KUBECONFIG"),
};
