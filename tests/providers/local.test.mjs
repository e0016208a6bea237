import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { serve } from "../http/support.mjs";
import { open, run, runNode, sandboxError, scratchFolder, until } from "../support.mjs";
import { providerContract } from "./contract.mjs";
import { LOCAL } from "./support.mjs";

const SUFFIX = ".local-sandbox";
const hostFolder = scratchFolder();
chmodSync(hostFolder, 0o755);
// So that the machines there are this file's alone.
const machinesFolder = scratchFolder();
process.env.TMPDIR = machinesFolder;

const machines = () => readdirSync(machinesFolder).filter((name) => name.endsWith(SUFFIX));

/** The processes whose `file` in `/proc` holds `text`. */
function processesWith(text, file) {
  const has = (id) => {
    try {
      return readFileSync(`/proc/${id}/${file}`, "latin1").includes(text);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter((id) => /^\d+$/.test(id) && has(id));
}

/** Kills the first process of the namespace, which takes the others with it. */
async function kill(name) {
  const inside = processesWith(`${name}/workspace /workspace `, "mountinfo");
  const first = inside.find((id) => /^NSpid:.*\s1$/m.test(readFileSync(`/proc/${id}/status`, "latin1")));
  process.kill(Number(first), "SIGKILL");
  await until(() => !machines().includes(name));
}

providerContract({ ...LOCAL, machines, kill, limitsMemory: true, outlivesHost: false });

const local = (settings, sandbox) => ({ sandbox: { provider: { name: "local", ...settings }, ...sandbox } });

async function stdoutOf(session, script, options) {
  const { stdout, stderr, exitCode } = await session.bash(script, { timeoutMs: 120_000, ...options });
  assert.equal(exitCode, 0, stderr);
  return stdout;
}

function hostFile(name, content) {
  const folder = join(hostFolder, name);
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  writeFileSync(join(folder, "file"), content);
  chmodSync(join(folder, "file"), 0o666);
  return folder;
}

const needs = (program) => ({
  skip: !["/usr/bin", "/usr/local/bin"].some((folder) => existsSync(join(folder, program))) && `needs ${program}`,
});

describe("confinement, as seen from inside", { skip: LOCAL.skip }, () => {
  test("a script is an ordinary user, with no capabilities and no way to gain any", async (t) => {
    const { session } = await open(t, local());
    const script = "id -un; uname -n; grep -E '^(CapEff|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2";
    const none = "0".repeat(16);
    assert.equal(await stdoutOf(session, script), `user\nsandbox\n${none}\n${none}\n1\n2\n`);
    assert.match((await session.bash("unshare --user true")).stderr, /not permitted/);
  });

  test("it sees none of the host's files, processes or variables, and writes only to its own folders", async (t) => {
    process.env.LOCAL_HOST_ONLY = "made-up";
    const { session } = await open(t, local());
    const hidden = [hostFile("hidden", "x"), machinesFolder, process.cwd(), "/root", "/run", "/sys"];
    assert.equal(
      await stdoutOf(session, `ls -d ${hidden.join(" ")} 2>/dev/null; cut -d: -f1 /etc/group`),
      "user\nnogroup\n",
    );
    assert.doesNotMatch(await stdoutOf(session, "env; cat /proc/[0-9]*/comm; true"), /LOCAL_HOST_ONLY|^node$/m);
    const folders = "/ /usr /usr/bin /etc /dev /home /workspace /home/user /tmp /dev/shm";
    const writable = await stdoutOf(session, `for f in ${folders}; do test -w $f && echo $f; done; true`);
    assert.equal(writable, "/workspace\n/home/user\n/tmp\n/dev/shm\n");
  });

  test("it reaches the host's servers only with an open network", needs("curl"), async (t) => {
    const { url, requests } = await serve(t);
    assert.equal((await run(`curl -s ${url}`, local())).exitCode, 7);
    assert.deepEqual(requests, []);
    assert.equal((await run(`curl -s ${url}`, local({}, { network: "open" }))).stdout, "ok\n");
  });

  test("a daemon lasts from call to call, and ends with the session", async (t) => {
    const { session } = await open(t, local());
    const seconds = `600.${process.pid}`;
    await stdoutOf(session, `setsid sleep ${seconds} >/dev/null 2>&1 & echo $! > /tmp/daemon`);
    await until(() => processesWith(`sleep\0${seconds}\0`, "cmdline").length === 1);
    await stdoutOf(session, "kill -0 $(cat /tmp/daemon)");
    await session.close();
    assert.deepEqual(processesWith(`sleep\0${seconds}\0`, "cmdline"), []);
  });

  test("the memory limit counts what is used, and not what is reserved", needs("python3"), async (t) => {
    const { session } = await open(t, local({ memory: "64m" }));
    await stdoutOf(session, `python3 -c 'import mmap; mmap.mmap(-1, 1 << 30)'`);
    const result = await session.bash(`python3 -c 'import time; x = b"x" * (200 << 20); time.sleep(20)'`);
    assert.equal(result.exitCode, 137);
  });

  test("closing removes a deep or locked tree, and follows no link out of it", async (t) => {
    const [outside, earlier] = [hostFile("linked", "kept"), machines()];
    const { session } = await open(t, local());
    const deep = "d/".repeat(1500);
    await stdoutOf(session, `(cd /tmp; ln -s ${outside} link; mkdir -p ${deep} locked/in; chmod 0 locked/in locked)`);
    await session.close();
    assert.deepEqual(machines(), earlier);
    assert.equal(readFileSync(join(outside, "file"), "utf8"), "kept");
  });

  test("the folder of a host that was killed is removed by the next", async () => {
    const env = { TMPDIR: scratchFolder() };
    const start = `import { createTenantHome } from "tenantbox";
      import { readdirSync } from "node:fs";
      const home = await createTenantHome({ tenantId: "a", volumePath: ":memory:", sandbox: { provider: "local" } });`;
    await runNode(`${start} await (await home.openSession("a")).bash("true"); process.kill(process.pid, 9);`, { env });
    assert.equal(readdirSync(env.TMPDIR).length, 1);
    const wait = "while (readdirSync(process.env.TMPDIR).length) await new Promise((done) => setTimeout(done, 20));";
    assert.equal((await runNode(`${start} ${wait}`, { env })).exitCode, 0);
  });
});

describe("the host's programs", { skip: LOCAL.skip }, () => {
  const programs = {
    git: [
      "git init -q; git -c user.name=a -c user.email=a@a.test commit -qm one --allow-empty; git log --format=%s",
      "one\n",
    ],
    python3: ["python3 -c 'import multiprocessing as m, ssl; print(m.Pool(2).map(abs, [-1]))'", "[1]\n"],
    node: [`node -p 'child_process.execSync("echo " + os.userInfo().username).toString().trim()'`, "user\n"],
    cc: ["echo 'int main() { return 7; }' | cc -xc -o /tmp/a -; /tmp/a; echo $?", "7\n"],
  };
  for (const [name, [script, stdout]] of Object.entries(programs)) {
    test(`${name} runs`, needs(name), async (t) => {
      assert.equal(await stdoutOf((await open(t, local())).session, script), stdout);
    });
  }
});

describe("readOnlyPaths", { skip: LOCAL.skip }, () => {
  test("shows a folder or a file at its own path, and nothing beside it", async (t) => {
    const [folder, other] = [hostFile("shown", "one\n"), hostFile("partly", "two\n")];
    writeFileSync(join(other, "beside"), "");
    const { session } = await open(t, local({ readOnlyPaths: [folder, join(other, "file")] }));
    assert.equal(await stdoutOf(session, `cat ${folder}/file ${other}/file; ls ${other}`), "one\ntwo\nfile\n");
    assert.match((await session.bash(`echo changed > ${folder}/file`)).stderr, /Read-only/);
  });

  test("refuses a path that is relative, missing, the sandbox's own, or over other sandboxes", async () => {
    const link = join(hostFolder, "link");
    symlinkSync(machinesFolder, link);
    const cases = [
      ["opt", /absolute/],
      ["/opt/../etc", /absolute/],
      ["/", /own files/],
      ["/workspace/a", /own files/],
      [join(hostFolder, "none"), /cannot be shown/],
      [link, /other tenants/],
    ];
    for (const [path, message] of cases) {
      await assert.rejects(run("true", local({ readOnlyPaths: [path] })), sandboxError("INVALID_ARGUMENT", message));
    }
  });
});

describe("options", { skip: process.platform !== "linux" && "the messages are those of Linux" }, () => {
  test("what it cannot honour is refused", async () => {
    const cases = [
      [local({ image: "a" }), /image/],
      [local({ cpu: 1 }), /cpu/],
      [local({ user: "root" }), /root/],
      [local({ serverUrl: "a" }), /serverUrl/],
      [local({ unconfined: true }), /network to "open"/],
      [local({ unconfined: true }, { allowedHosts: ["localhost"] }), /leave out allowedHosts/],
      [local({ unconfined: true, readOnlyPaths: [hostFolder] }, { network: "open" }), /readOnlyPaths/],
    ];
    for (const [options, message] of cases)
      await assert.rejects(run("true", options), sandboxError("UNSUPPORTED", message));
    await assert.rejects(run("true", local({ unconfined: "yes" })), sandboxError("INVALID_ARGUMENT", /true or false/));
  });

  test("without bubblewrap nothing runs, and the error says what to install", async () => {
    const { stdout } = await runNode(
      `import { run } from "./tests/support.mjs";
      await run("true", { sandbox: { provider: "local" } }).catch(({ code, message }) => console.log(code, message));`,
      { env: { PATH: hostFolder } },
    );
    assert.match(stdout, /^UNSUPPORTED .*apt install bubblewrap/);
  });

  test("unconfined scripts see the host's files, but not its variables, and end with the session", async (t) => {
    process.env.LOCAL_HOST_ONLY = "made-up";
    const [folder, seconds] = [hostFile("reached", "host\n"), `601.${process.pid}`];
    const { home, session } = await open(t, local({ unconfined: true }, { network: "open" }));
    const script = `cat ${folder}/file > copy; echo "[$LOCAL_HOST_ONLY]"; setsid sleep ${seconds} >/dev/null 2>&1 &`;
    assert.equal(await stdoutOf(session, script), "[]\n");
    assert.equal(await home.volume.readFile("copy"), "host\n");
    await until(() => processesWith(`sleep\0${seconds}\0`, "cmdline").length === 1);
    await session.close();
    assert.deepEqual(processesWith(`sleep\0${seconds}\0`, "cmdline"), []);
  });
});
