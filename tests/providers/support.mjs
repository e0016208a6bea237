// The providers that this machine can test. A Docker engine or a cluster is used only when a variable says so.
import { spawnSync } from "node:child_process";

const image = process.env.SANDBOX_TEST_IMAGE;

function whenTold(variable, what) {
  if (process.env[variable] !== "1") return `set ${variable}=1 to test on ${what}`;
  return !image && "set SANDBOX_TEST_IMAGE to an image with bash, coreutils and tar";
}

const hasBubblewrap = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]).status === 0;

export const LOCAL = { provider: { name: "local" }, skip: !hasBubblewrap && "bubblewrap is missing, or may not run" };

export const DOCKER = {
  provider: { name: "docker", image },
  skip: whenTold("TENANTBOX_TEST_DOCKER", "the engine at DOCKER_HOST"),
};

export const KUBERNETES = {
  provider: { name: "kubernetes", image },
  skip: whenTold("TENANTBOX_TEST_KUBERNETES", "the cluster in KUBECONFIG"),
};
