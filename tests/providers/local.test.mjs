import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { open, ROOT, run, runNode, sandboxError, until } from "../support.mjs";
import { providerContract } from "./contract.mjs";
import { hostFolder, local, needs, ownMachines, processesWith, stdoutOf } from "./local-support.mjs";
import { LOCAL } from "./support.mjs";

const TRY_LOCAL = `import { run } from "./tests/support.mjs";
  await run("true", { sandbox: { provider: "local" } }).catch(({ code, message }) => console.log(code, message));`;

const { folder: machinesFolder, machines, kill } = ownMachines();

providerContract({ ...LOCAL, machines, kill, limitsMemory: true, outlivesHost: false });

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
    test(`${name} runs`, needs(`command -v ${name}`), async (t) => {
      assert.equal(await stdoutOf((await open(t, local())).session, script), stdout);
    });
  }
});

describe("readOnlyPaths", { skip: LOCAL.skip }, () => {
  test("shows a folder or a file at its own path, and nothing beside it", async (t) => {
    const [folder, other] = [hostFolder("one\n"), hostFolder("two\n")];
    writeFileSync(join(other, "beside"), "");
    const { session } = await open(t, local({ readOnlyPaths: [folder, join(other, "file")] }));
    assert.equal(await stdoutOf(session, `cat ${folder}/file ${other}/file; ls ${other}`), "one\ntwo\nfile\n");
    assert.match((await session.bash(`echo changed > ${folder}/file`)).stderr, /Read-only/);
  });

  test("refuses a path that is relative, missing, the sandbox's own, or over other sandboxes", async () => {
    const link = join(hostFolder(), "link");
    symlinkSync(machinesFolder, link);
    const devices = join(hostFolder(), "devices");
    symlinkSync("/dev", devices);
    const cases = [
      [devices, /processes or devices/],
      ["opt", /absolute/],
      ["/opt/../etc", /absolute/],
      ["/", /own files/],
      ["/workspace/a", /own files/],
      [join(hostFolder(), "none"), /cannot be shown/],
      [link, /other tenants/],
    ];
    for (const [path, message] of cases) {
      await assert.rejects(run("true", local({ readOnlyPaths: [path] })), sandboxError("INVALID_ARGUMENT", message));
    }
  });

  test("refuses a path that holds the tenants' volumes", async (t) => {
    const folder = hostFolder();
    const opening = open(t, { dataDir: join(folder, "data"), ...local({ readOnlyPaths: [folder] }) });
    await assert.rejects(opening, sandboxError("INVALID_ARGUMENT", /holds the tenants' volumes. Move dataDir/));
  });

  test("a home that names less does not get the machine of one that named more", async (t) => {
    const [dataDir, folder] = [hostFolder(), hostFolder()];
    const wide = await open(t, { dataDir, ...local({ readOnlyPaths: [folder] }) });
    await stdoutOf(wide.session, `test -e ${folder}`);
    await stdoutOf((await open(t, { dataDir, ...local() })).session, `test ! -e ${folder}`);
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
      [local({ unconfined: true, readOnlyPaths: [hostFolder()] }, { network: "open" }), /readOnlyPaths/],
    ];
    for (const [options, message] of cases)
      await assert.rejects(run("true", options), sandboxError("UNSUPPORTED", message));
    await assert.rejects(run("true", local({ unconfined: "yes" })), sandboxError("INVALID_ARGUMENT", /true or false/));
  });

  test("without bubblewrap nothing runs, and the error says what to install", async () => {
    const { stdout } = await runNode(TRY_LOCAL, { env: { PATH: hostFolder() } });
    assert.match(stdout, /^UNSUPPORTED .*apt install bubblewrap/);
  });

  const canForbid = LOCAL.skip ? LOCAL : needs("bwrap --help | grep -q disable-userns");
  test("nor without user namespaces, and the error says how to allow them", { skip: canForbid.skip }, () => {
    const isolation = ["--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--disable-userns"];
    const node = [process.execPath, "--input-type=module", "-e", TRY_LOCAL];
    const { stdout } = spawnSync("bwrap", [...isolation, ...node], { cwd: ROOT, encoding: "utf8" });
    assert.match(stdout, /^UNSUPPORTED .*needs unprivileged user namespaces/);
    assert.deepEqual(machines(), []);
  });

  test("unconfined scripts see the host's files, but not its variables, and end with the session", async (t) => {
    process.env.LOCAL_HOST_ONLY = "made-up";
    const [folder, seconds] = [hostFolder("host\n"), `601.${process.pid}`];
    const { home, session } = await open(t, local({ unconfined: true }, { network: "open" }));
    const script = `cat ${folder}/file > copy; echo "[$LOCAL_HOST_ONLY]"; setsid sleep ${seconds} >/dev/null 2>&1 &`;
    assert.equal(await stdoutOf(session, script), "[]\n");
    assert.equal(await home.volume.readFile("copy"), "host\n");
    await until(() => processesWith(`sleep\0${seconds}\0`, "cmdline").length === 1);
    await session.close();
    assert.deepEqual(processesWith(`sleep\0${seconds}\0`, "cmdline"), []);
  });
});
