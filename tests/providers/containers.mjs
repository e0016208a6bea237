// What must hold wherever a sandbox is a container, under Docker or in a pod.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open, runNode, scratchFolder, stdoutOf, until } from "../support.mjs";

/** CHOWN, DAC_OVERRIDE, FOWNER, KILL, SETGID, SETUID and SETFCAP. */
const ROOT_CAPABILITIES = "00000000800000eb";
const NO_CAPABILITIES = "0000000000000000";

/** `until`, for a condition that starts a program: asked without a pause, it would take a whole core. */
export function eventually(condition) {
  return until(condition, 500);
}

/** The fields of /proc/self/status, as a script sees them. */
async function statusIn(session) {
  const lines = (await stdoutOf(session, "cat /proc/self/status")).trim().split("\n");
  return Object.fromEntries(lines.map((line) => line.split(/:\s+/)));
}

/** Leaves a machine behind in the middle of a call, where its host cannot yet have ended it. */
export async function killHostUnderCall(provider) {
  const options = { tenantId: "killed", dataDir: scratchFolder(), sandbox: { provider } };
  const host = await runNode(
    `import { createTenantHome } from "tenantbox";
    const session = await (await createTenantHome(${JSON.stringify(options)})).openSession("main");
    const onOutput = ({ text }) => text === "started\\n" && process.kill(process.pid, "SIGKILL");
    console.error(await session.bash("echo started; sleep 600", { onOutput }));`,
    { timeout: 240_000 },
  );
  assert.deepEqual([host.signal, host.stderr], ["SIGKILL", ""]);
}

/** A process looks for orphans once a minute, so this takes a new one. It stays until `condition`, a source, holds. */
export async function openInNewHost(provider, condition) {
  const options = { tenantId: "another", volumePath: ":memory:", sandbox: { provider } };
  const host = await runNode(
    `import { createTenantHome } from "tenantbox";
    import { eventually } from "./tests/providers/containers.mjs";
    const home = await createTenantHome(${JSON.stringify(options)});
    await eventually(async () => { ${condition} });
    await home.close();`,
    { timeout: 120_000 },
  );
  assert.equal(host.exitCode, 0, host.stderr);
}

export function containerTests(provider) {
  test("by default", async (t) => {
    const { session } = await open(t, { sandbox: { provider, limits: { timeoutMs: 120_000 } } });

    await t.test("a script is not root, has no capabilities and can gain none", async () => {
      const { Uid, Gid, CapEff, CapBnd, NoNewPrivs, Seccomp } = await statusIn(session);
      assert.match(`${Uid} ${Gid}`, /^(1000\s*){8}$/);
      assert.deepEqual([CapEff, CapBnd, NoNewPrivs, Seccomp], [NO_CAPABILITIES, NO_CAPABILITIES, "1", "2"]);
    });

    await t.test("it owns its folders, and no others", async () => {
      const script = 'echo $PWD $HOME; stat -c %u . "$HOME"; touch ~/a /tmp/a; mkdir /app 2>/dev/null || echo refused';
      assert.equal(await stdoutOf(session, script), "/workspace /home/user\n1000\n1000\nrefused\n");
    });

    await t.test("it is given no token of a cluster's, and no socket of an engine's", async () => {
      assert.doesNotMatch(await stdoutOf(session, "cat /proc/mounts"), /serviceaccount|\.sock/);
    });

    await t.test("input larger than any buffer is echoed without a deadlock", async () => {
      const script = "head -c 900000; cat | wc -c >&2";
      const { stdout, stderr } = await session.bash(script, { stdin: "x".repeat(8_000_000) });
      assert.deepEqual([stdout.length, Number(stderr)], [900_000, 7_100_000]);
    });

    await t.test("input that is never read is no error", async () => {
      assert.equal(await stdoutOf(session, "echo done", { stdin: "x".repeat(8_000_000) }), "done\n");
    });

    await t.test("a process whose parent has gone is reaped", async () => {
      const script = "(sleep 0.2 & echo $! > /tmp/pid); while [ -e /proc/$(cat /tmp/pid) ]; do sleep 0.1; done";
      await stdoutOf(session, script);
    });

    await t.test("a script that ends every sleep does not end the sandbox", async () => {
      await session.bash("touch /tmp/mark; pkill sleep");
      assert.equal(await stdoutOf(session, "sleep 1; ls /tmp/mark"), "/tmp/mark\n");
    });
  });

  test("root has the few capabilities that installing a package takes", async (t) => {
    const { session } = await open(t, { sandbox: { provider: { ...provider, user: "root" } } });
    const { Uid, CapEff, CapBnd, NoNewPrivs } = await statusIn(session);
    assert.match(Uid, /^(0\s*){4}$/);
    assert.deepEqual([CapEff, CapBnd, NoNewPrivs], [ROOT_CAPABILITIES, ROOT_CAPABILITIES, "1"]);
    await session.writeFile("/app/script.py", "print(1)\n");
    const script = "chown 7 /app/script.py && chmod 400 /app/script.py && echo >> /app/script.py && stat -c %u /app/*";
    assert.equal(await stdoutOf(session, script), "7\n");
  });
}
