import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { connectorTools } from "tenantbox";
import { open, run, sandboxError, scratchFolder, stdoutOf } from "../support.mjs";
import { containerTests, eventually, killHostUnderCall, openInNewHost } from "./containers.mjs";
import { providerContract } from "./contract.mjs";
import { createNamespace, jsonFile, kubectl, lacksMounts, runAsIfInPod } from "./kubernetes-cluster.mjs";
import { KUBERNETES } from "./support.mjs";

const { skip } = KUBERNETES;
const namespace = skip ? undefined : await createNamespace();
if (namespace) after(namespace.remove);

// Every test has only the role of deploy/kubernetes/rbac.yaml, which shows that it is enough.
const kubeconfig = namespace?.kubeconfig ?? join(scratchFolder(), "none");
const provider = { ...KUBERNETES.provider, kubeconfig, resources: { requests: { cpu: "10m", memory: "16Mi" } } };

const withSettings = (settings, sandbox) => ({ sandbox: { ...sandbox, provider: { ...provider, ...settings } } });
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
const assertNothingLeft = async () => assert.deepEqual(await namespace.objects(), []);

describe("kubernetes, with no cluster", () => {
  const missing = join(scratchFolder(), "none");

  test("a kubeconfig that is missing or malformed is named, and not quoted", async () => {
    const absent = sandboxError("PROVIDER_NOT_CONFIGURED", /none.*KUBECONFIG/);
    await assert.rejects(run("true", withSettings({ kubeconfig: missing })), absent);
    const malformed = join(scratchFolder(), "config");
    writeFileSync(malformed, "users: [token: made-up-token");
    const unquoted = sandboxError("PROVIDER_NOT_CONFIGURED", /^(?!.*made-up).*not valid YAML/s);
    await assert.rejects(run("true", withSettings({ kubeconfig: malformed })), unquoted);
  });

  test("a server that hangs up is unreachable", async (t) => {
    const server = createServer((socket) => socket.destroy());
    t.after(() => server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const kubeconfig = jsonFile({
      clusters: [{ name: "a", cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
      contexts: [{ name: "a", context: { cluster: "a" } }],
    });
    const unreachable = sandboxError("PROVIDER_UNREACHABLE", /Cannot reach the Kubernetes cluster at 127.0.0.1/);
    await assert.rejects(run("true", withSettings({ kubeconfig, context: "a" })), unreachable);
  });

  test("allowedHosts is refused, since a network policy knows no names", async (t) => {
    const options = withSettings({ kubeconfig: missing }, { allowedHosts: ["example.com"] });
    await assert.rejects(open(t, options), sandboxError("UNSUPPORTED", /allowedHosts/));
  });

  test("bad settings are refused when the home opens", async (t) => {
    const refusals = [
      [{ namespace: "../kube-system" }, /namespace must be a Kubernetes name/],
      [{ workerId: "a,b" }, /workerId must be a Kubernetes name/],
      [{ serverUrl: "https://me:made-up@cluster.invalid" }, /^(?!.*made-up).*A token goes in apiKey/],
      [{ caFile: "ca.pem" }, /caFile goes with serverUrl/],
      [{ resources: { limits: { memory: "1Gi" } } }, /as sandbox.provider.memory/],
      [{ resources: { requests: { cpu: 1 } } }, /quantities as strings/],
      [{ warmPods: 1000 }, /from 0 to 255/],
      [{ hostNetwork: true }, /Unknown option sandbox.provider.hostNetwork/],
    ];
    for (const [settings, message] of refusals) {
      const options = withSettings({ kubeconfig: missing, ...settings });
      await assert.rejects(open(t, options), sandboxError("INVALID_ARGUMENT", message));
    }
  });
});

providerContract({
  provider,
  skip,
  machines: async () => namesOf(await namespace.pods()),
  kill: (name) => namespace.kubectl("delete", "pod", name, "--grace-period=0", "--force"),
  limitsMemory: true,
});

describe("kubernetes", { skip }, () => {
  containerTests(provider);

  test("a pod is as it was asked for, behind a policy that denies all, and both go with the session", async (t) => {
    const workerId = await kubectl("get", "nodes", "--output=jsonpath={.items[-1].metadata.name}");
    const runtimeClassName = namespace.name;
    const runtimeClass = { apiVersion: "node.k8s.io/v1", kind: "RuntimeClass", metadata: { name: runtimeClassName } };
    await kubectl("create", "--filename", jsonFile({ ...runtimeClass, handler: "runc" }));
    t.after(() => kubectl("delete", "runtimeclass", runtimeClassName));
    const heard = [];
    const settings = { workerId, runtimeClassName, cpu: 0.5, memory: "96m", lifetimeMs: 600_000 };
    const onProgress = ({ message }) => heard.push(message);
    const { session } = await open(t, withSettings({ ...settings, onProgress, env: { TOKEN: "made-up-token" } }));
    assert.equal(await stdoutOf(session, "echo $TOKEN"), "made-up-token\n");
    assert.ok(heard.includes(`Starting a pod of ${provider.image}`), heard.join());

    const [[{ metadata, spec }], [policy]] = await Promise.all([namespace.pods(), namespace.policies()]);
    assert.deepEqual([spec.nodeName, spec.runtimeClassName], [workerId, runtimeClassName]);
    assert.deepEqual([spec.automountServiceAccountToken, spec.enableServiceLinks], [false, false]);
    assert.deepEqual(spec.containers[0].resources, {
      ...provider.resources,
      limits: { cpu: "500m", memory: "100663296" },
    });
    assert.ok(spec.activeDeadlineSeconds > 600 && spec.activeDeadlineSeconds < 900, `${spec.activeDeadlineSeconds}`);
    assert.doesNotMatch(JSON.stringify(spec), /made-up-token/);

    const podSelector = { matchLabels: { "tenantbox.pod": metadata.labels["tenantbox.pod"] } };
    assert.deepEqual(policy.spec, { podSelector, policyTypes: ["Ingress", "Egress"] });
    assert.equal(policy.metadata.ownerReferences[0].uid, metadata.uid);
    await session.close();
    await assertNothingLeft();
  });

  test("with serverUrl and apiKey alone, and an open network, which still takes no connection", async (t) => {
    const caFile = join(scratchFolder(), "ca.pem");
    writeFileSync(caFile, namespace.cluster["certificate-authority-data"], "base64");
    const access = { kubeconfig: undefined, serverUrl: namespace.cluster.server, caFile, namespace: namespace.name };
    const { session } = await open(t, withSettings({ ...access, apiKey: namespace.token }, { network: "open" }));
    assert.equal(await stdoutOf(session, "cat", { stdin: namespace.token }), "***REDACTED***");
    const [{ spec }] = await namespace.policies();
    assert.deepEqual([spec.policyTypes, spec.ingress], [["Ingress"], undefined]);
    await assert.rejects(run("true", withSettings({ ...access, apiKey: "made-up" })), sandboxError("UNAUTHORIZED"));
  });

  const failures = [
    ["a namespace outside the role", { namespace: `${namespace?.name}-other` }, "PERMISSION_DENIED", /rbac\.yaml/],
    ["a node that is not there", { workerId: "no-such-node", scheduleTimeoutMs: 0 }, "RESOURCE_LIMIT", /workerId/],
    [
      "more than any node has",
      { cpu: 1000, resources: {}, scheduleTimeoutMs: 0 },
      "RESOURCE_LIMIT",
      /Insufficient cpu/,
    ],
    ["a runtime class that is not there", { runtimeClassName: "none" }, "INVALID_ARGUMENT", /runtimeClassName/],
    ["a quantity that is none", { resources: { requests: { cpu: "much" } } }, "INVALID_ARGUMENT", /quantities/],
    ["an image that is not there", { image: "localhost/tenantbox-none:1" }, "IMAGE_NOT_FOUND", /tenantbox-none/],
  ];
  for (const [what, settings, code, message] of failures) {
    test(`${what} is named, and leaves nothing`, async () => {
      await assert.rejects(run("true", withSettings(settings)), sandboxError(code, message));
      await assertNothingLeft();
    });
  }
});

// These mostly wait, so they do it together, each in a namespace of its own.
describe("kubernetes, side by side", { skip, concurrency: true }, () => {
  const ownNamespace = async (t) => {
    const own = await createNamespace();
    t.after(own.remove);
    return own;
  };

  test("a role that may not run commands is named, and leaves nothing", async (t) => {
    const { kubeconfig, kubectl, objects } = await ownNamespace(t);
    const { rules } = JSON.parse(await kubectl("get", "role/tenantbox", "--output=json"));
    const patch = { rules: rules.filter(({ resources }) => !resources.includes("pods/exec")) };
    await kubectl("patch", "role/tenantbox", "--type=merge", `--patch=${JSON.stringify(patch)}`);
    const refusal = sandboxError("PERMISSION_DENIED", /pods\/exec.*rbac\.yaml/);
    await assert.rejects(run("true", withSettings({ kubeconfig })), refusal);
    assert.deepEqual(await objects(), []);
  });

  test("a host in a pod needs no settings but its service account", { skip: lacksMounts }, async (t) => {
    const { stdout, stderr } = await runAsIfInPod(
      await ownNamespace(t),
      `import { run } from "./tests/support.mjs";
      console.log((await run("echo ran", ${JSON.stringify(withSettings({ kubeconfig: undefined }))})).stdout);`,
    );
    assert.equal(stdout.trim(), "ran", stderr);
  });

  test("a connector's sandboxes are pods, and a size that a model chose has no pool", async (t) => {
    const { kubeconfig, pods, objects } = await ownNamespace(t);
    const options = { tenantId: "acme", dataDir: scratchFolder(), ...withSettings({ kubeconfig, warmPods: 1 }) };
    const tools = await connectorTools({ provider: "kubernetes" }, options);
    t.after(() => tools.close());
    const { sandbox_id } = await tools.os_provision_sandbox.execute({ memory: 128, env: { WHO: "Ada" } });
    assert.equal((await tools.os_execute_command.execute({ sandbox_id, command: "echo $WHO" })).stdout, "Ada\n");
    const memoryOf = async (label) => (await pods(label)).map(({ spec }) => spec.containers[0].resources.limits.memory);
    assert.deepEqual(await memoryOf("tenantbox.sandbox"), [`${128 << 20}`]);
    assert.deepEqual(await memoryOf("tenantbox.pool"), [`${512 << 20}`]);
    await tools.close();
    assert.deepEqual(await objects(), []);
  });

  test("the restricted Pod Security level admits the default, and not root, and a quota is named", async (t) => {
    const strict = await ownNamespace(t);
    await kubectl("label", "namespace", strict.name, "pod-security.kubernetes.io/enforce=restricted");
    const { kubeconfig } = strict;
    assert.equal((await run("echo ran", withSettings({ kubeconfig }))).stdout, "ran\n");
    const asRoot = run("true", withSettings({ kubeconfig, user: "root" }));
    await assert.rejects(asRoot, sandboxError("PERMISSION_DENIED", /baseline/));
    await strict.kubectl("create", "quota", "none", "--hard=pods=0");
    await eventually(
      async () => (await strict.kubectl("get", "quota/none", "--output=jsonpath={.status.used}")) !== "",
    );
    await assert.rejects(run("true", withSettings({ kubeconfig })), sandboxError("RESOURCE_LIMIT", /quota/));
  });

  test("the cluster ends a pod at its lifetime with its host gone, and any host removes the rest", async (t) => {
    const namespace = await ownNamespace(t);
    const options = withSettings({ kubeconfig: namespace.kubeconfig });
    const { provider } = options.sandbox;
    // The live one comes first, as this process must not be the one that looks for orphans.
    const { session } = await open(t, options);
    await stdoutOf(session, "touch /tmp/mark");
    const live = await namespace.objects();
    await killHostUnderCall({ ...provider, lifetimeMs: 30_000 });
    await eventually(async () => (await namespace.pods()).some(({ status }) => status.reason === "DeadlineExceeded"));
    await openInNewHost(
      provider,
      `const { kubectl } = await import("./tests/providers/kubernetes-cluster.mjs");
      const names = await kubectl("get", "pods,networkpolicies", "--namespace=${namespace.name}", "--output=name");
      return names.split("\\n").length <= ${live.length};`,
    );
    assert.deepEqual(await namespace.objects(), live);
    await stdoutOf(session, "test -e /tmp/mark");
  });

  test("a warm pod serves one sandbox, and is never offered again", async (t) => {
    const namespace = await ownNamespace(t);
    const warmPods = async () => namesOf((await namespace.pods("tenantbox.pool")).filter(isRunning));
    const isRunning = ({ status }) => status.phase === "Running";
    const openTenant = (tenantId) =>
      open(t, { tenantId, ...withSettings({ kubeconfig: namespace.kubeconfig, warmPods: 1 }) });
    const tenants = await Promise.all(["a", "b", "c"].map(openTenant));
    const [a, b, c] = tenants.map(({ session }) => session);
    await eventually(async () => (await warmPods()).length === 1);
    const [warm] = await warmPods();

    // Two ask at once for the only one.
    await Promise.all([stdoutOf(a, "touch /tmp/of-a"), stdoutOf(b, "touch /tmp/of-b")]);
    const marks = await Promise.all([a, b].map((session) => stdoutOf(session, "ls /tmp/of-*")));
    assert.deepEqual(marks, ["/tmp/of-a\n", "/tmp/of-b\n"]);
    const used = namesOf(await namespace.pods("tenantbox.sandbox"));
    assert.deepEqual([used.length, used.includes(warm)], [2, true]);

    await Promise.all([a.close(), b.close()]);
    await eventually(async () => (await warmPods()).length === 1);
    const refilled = await warmPods();
    assert.ok(!used.includes(refilled[0]));
    assert.equal(await stdoutOf(c, "ls /tmp"), "");
    assert.deepEqual(namesOf(await namespace.pods("tenantbox.sandbox")), refilled);

    await Promise.all(tenants.map(({ home }) => home.close()));
    assert.deepEqual(await namespace.objects(), []);
  });
});
