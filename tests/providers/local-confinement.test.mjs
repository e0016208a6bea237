// What a script on the local provider cannot see or do, and what its machine leaves on the host.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { serve } from "../http/support.mjs";
import { open, run, runNode, scratchFolder, until } from "../support.mjs";
import {
  hostFolder,
  IS_ROOT,
  local,
  needs,
  ownMachines,
  processesWith,
  readProcess,
  stdoutOf,
} from "./local-support.mjs";
import { LOCAL } from "./support.mjs";

const { folder: machinesFolder, machines, processesOf, kill } = ownMachines();
const { skip } = LOCAL;
/** It is bounded, so that a limit that does not hold fails the test and not the host. */
const TAKE_200_MIB = 'import time; x = b"x" * (200 << 20); time.sleep(20)';
const BECOME_NOBODY = "process.setgroups([]); process.setgid(65534); process.setuid(65534)";

/** The source of a host with one session, for `runNode`. `prepare` runs once the addon is loaded. */
const hostWith = (options, prepare = "") => `import { createTenantHome } from "tenantbox";
  import { readdirSync } from "node:fs";
  ${prepare};
  const home = await createTenantHome({ tenantId: "a", volumePath: ":memory:", ...${JSON.stringify(options)} });
  const session = await home.openSession("main");`;

describe("a script", { skip }, () => {
  test("is an ordinary user, with no capabilities and no way to gain any", async (t) => {
    const { session } = await open(t, local());
    const script = "id -un; uname -n; grep -E '^(CapEff|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | cut -f2";
    const none = "0".repeat(16);
    assert.equal(await stdoutOf(session, script), `user\nsandbox\n${none}\n${none}\n1\n2\n`);
    assert.match((await session.bash("unshare --user true")).stderr, /not permitted/);
  });

  test("sees none of the host's folders, and writes only to its own", async (t) => {
    const { session } = await open(t, local());
    const hidden = [hostFolder(), machinesFolder, process.cwd(), "/root", "/run", "/sys"];
    const look = `ls -d ${hidden.join(" ")} 2>/dev/null; cut -d: -f1 /etc/group`;
    assert.equal(await stdoutOf(session, look), "user\nnogroup\n");
    const folders = "/ /usr /usr/bin /etc /dev /home /workspace /agent /home/user /tmp /dev/shm";
    const writable = await stdoutOf(session, `for f in ${folders}; do test -w $f && echo $f; done; true`);
    assert.equal(writable, "/workspace\n/agent\n/home/user\n/tmp\n/dev/shm\n");
  });

  test("inherits no variable, umask or ignored signal from the host", async () => {
    const script = "env; cat /proc/[0-9]*/{environ,cmdline}; trap -p XFSZ; echo umask $(umask)";
    const { stdout } = await runNode(
      `${hostWith(local(), "process.umask(0o077)")}
      console.log((await session.bash(${JSON.stringify(script)})).stdout);
      await home.close();`,
      { env: { HOST_ONLY: "made-up" } },
    );
    assert.match(stdout, /PATH=.*relay.*umask 0022/s);
    assert.doesNotMatch(stdout, /HOST_ONLY|input-type|SIGXFSZ/);
  });

  test("sees nothing of another tenant's: no file, volume or process", async (t) => {
    const [dataDir, word] = [hostFolder(), randomUUID()];
    const [one, other] = await Promise.all(
      ["one", "other"].map((tenantId) => open(t, { tenantId, dataDir, ...local() })),
    );
    const everywhere = "/workspace /home/user /tmp /dev/shm";
    const leave = `for folder in ${everywhere}; do echo ${word} > $folder/mine; done
      setsid bash -c 'sleep 600; : ${word}' >/dev/null 2>&1 &`;
    await stdoutOf(one.session, leave);
    await until(() => processesWith(word, "cmdline").length > 0);
    // The word comes as input, so that the search does not find itself.
    const search = `grep -rlsFf - ${everywhere} ${dataDir} ${machinesFolder} /proc/[0-9]*/cmdline | wc -l`;
    assert.equal(await stdoutOf(one.session, search, { stdin: word }), "5\n");
    assert.equal(await stdoutOf(other.session, search, { stdin: word }), "0\n");
    const namespacesOf = ({ session }) => stdoutOf(session, "readlink /proc/self/ns/{ipc,mnt,net,pid,user}");
    const namespaces = `${await namespacesOf(one)}${await namespacesOf(other)}`.trim().split("\n");
    assert.equal(new Set(namespaces).size, 10);
  });

  test("reaches the host's servers only with an open network", needs("curl --version"), async (t) => {
    const { url, requests } = await serve(t);
    assert.equal((await run(`curl -s ${url}`, local())).exitCode, 7);
    assert.deepEqual(requests, []);
    assert.equal((await run(`curl -s ${url}`, local({}, { network: "open" }))).stdout, "ok\n");
  });

  test("is held to the memory that it uses, and not to what it reserves", needs("python3 -V"), async (t) => {
    const { session } = await open(t, local({ memory: "64m" }));
    await stdoutOf(session, `python3 -c 'import mmap; mmap.mmap(-1, 1 << 30)'`);
    const { exitCode, stderr } = await session.bash(`python3 -c '${TAKE_200_MIB}'`);
    assert.equal(exitCode, 137);
    assert.match(stderr, /: out of memory: the sandbox may use 64 MiB/);
    assert.doesNotMatch((await session.bash("bash -c 'kill -9 $$'")).stderr, /memory/);
  });

  test("has at most 1,024 processes and threads", needs("python3 -V"), async (t) => {
    const { session } = await open(t, local());
    const start = `import threading as t
t.stack_size(1 << 16)
try:
  for _ in range(1100): t.Thread(target=t.Event().wait, daemon=True).start()
except RuntimeError: print(t.active_count())`;
    const count = Number(await stdoutOf(session, "python3 -", { stdin: start }));
    assert.ok(count > 900 && count < 1024, `${count}`);
  });
});

describe("a host that is not root", { skip: skip || (!IS_ROOT && "the other tests show it") }, () => {
  test("confines scripts, limits their memory with no cgroup, and clears up", needs("python3 -V"), async (t) => {
    const [TMPDIR, hidden, { host, url }] = [hostFolder(), hostFolder(), await serve(t)];
    const scripts = [
      `id -un; ls ${hidden} 2>/dev/null; echo kept > file; mkdir -p /tmp/locked/in; chmod 0 /tmp/locked/in /tmp/locked`,
      `python3 -c '${TAKE_200_MIB}'`,
      `cat file; python3 -c 'import urllib.request as r; print(r.urlopen("${url}").status)'`,
    ];
    const { stdout, stderr } = await runNode(
      `${hostWith(local({ memory: "64m" }, { allowedHosts: [host] }), BECOME_NOBODY)}
      for (const script of ${JSON.stringify(scripts)}) {
        const { stdout, stderr, exitCode } = await session.bash(script);
        console.log(JSON.stringify([stdout, exitCode, stderr.includes(": out of memory")]));
      }
      await home.close();`,
      { env: { TMPDIR } },
    );
    const expected = [
      ["user\n", 0, false],
      ["", 137, true],
      ["kept\n200\n", 0, false],
    ];
    assert.deepEqual(stdout.trim().split("\n").map(JSON.parse), expected, stderr);
    assert.deepEqual(readdirSync(TMPDIR), ["file"]);
  });
});

describe("nothing is left behind", { skip }, () => {
  const daemon = "setsid sleep 600 >/dev/null 2>&1 & echo $! > /tmp/daemon";
  const cgroupOf = (folder) => (existsSync(join(folder, "cgroup")) ? readlinkSync(join(folder, "cgroup")) : undefined);

  test("a daemon lasts from call to call, and closing takes it, the folder and the cgroup", async (t) => {
    const { session } = await open(t, local({}, { allowedHosts: [(await serve(t)).host] }));
    await stdoutOf(session, daemon);
    await stdoutOf(session, "kill -0 $(cat /tmp/daemon)");
    const [name] = machines();
    const cgroup = cgroupOf(join(machinesFolder, name));
    assert.ok(processesOf(name).length >= 3);
    await session.close();
    assert.deepEqual([machines(), processesOf(name), processesWith(name, "cmdline")], [[], [], []]);
    assert.ok(!cgroup || !existsSync(cgroup));
  });

  test("the host's process keeps no descriptor or thread of a closed machine", async (t) => {
    const { host } = await serve(t);
    const use = () => run("exec 3<>/dev/tcp/127.0.0.1/3128", local({}, { allowedHosts: [host] }));
    const descriptors = () => readdirSync("/proc/self/fd").length;
    const isKeeper = (id) => readProcess(`self/task/${id}`, "comm") === "tenantbox-local\n";
    await use();
    const earlier = descriptors();
    await Promise.all([use(), use(), use()]);
    await until(() => descriptors() <= earlier && !readdirSync("/proc/self/task").some(isKeeper));
  });

  test("closing removes a deep or locked tree, and follows no link out of it", async (t) => {
    const outside = hostFolder("kept");
    const { session } = await open(t, local());
    const deep = "d/".repeat(1500);
    await stdoutOf(session, `(cd /tmp; ln -s ${outside} link; mkdir -p ${deep} locked/in; chmod 0 locked/in locked)`);
    await session.close();
    assert.deepEqual(machines(), []);
    assert.equal(readFileSync(join(outside, "file"), "utf8"), "kept");
  });

  test("a machine that dies between calls is cleared up, and the next has a proxy again", async (t) => {
    const { host, url } = await serve(t);
    const { session } = await open(t, local({}, { allowedHosts: [host] }));
    await stdoutOf(session, "echo kept > file");
    await kill(machines()[0]);
    const get = `exec 3<>/dev/tcp/127.0.0.1/3128; printf 'GET ${url} HTTP/1.0\\r\\n\\r\\n' >&3; tail -n 1 <&3`;
    const { stdout, stderr } = await session.bash(`cat file; ${get}`);
    assert.equal(stdout, "kept\nok\n");
    assert.match(stderr, /new sandbox/);
  });

  for (const [how, end] of Object.entries({ "is killed": "process.kill(process.pid, 9)", "never closes": "" })) {
    test(`the processes of a host that ${how} end with it, and the next host removes its folder`, async () => {
      const env = { TMPDIR: scratchFolder() };
      await runNode(`${hostWith(local())} await session.bash("${daemon}"); ${end}`, { env });
      const [name] = readdirSync(env.TMPDIR);
      const cgroup = cgroupOf(join(env.TMPDIR, name));
      await until(() => processesOf(name).length === 0);
      const wait = "while (readdirSync(process.env.TMPDIR).length) await new Promise((done) => setTimeout(done, 20));";
      assert.equal((await runNode(`${hostWith(local())} ${wait}`, { env })).exitCode, 0);
      assert.ok(!cgroup || !existsSync(cgroup));
    });
  }
});
