// What python3 does that has no counterpart in the real one: options, limits, guardrails and the network.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { serve } from "../http/support.mjs";
import { open, run, sandboxError } from "../support.mjs";

const MIB = 2 ** 20;
const heredoc = (code) => `python3 <<'PY'\n${code}\nPY`;
const shell = (script, { sandbox, ...options } = {}) =>
  run(script, { ...options, sandbox: { python: true, ...sandbox } });
const python = (code, options) => shell(heredoc(code), options);

test("it is off by default, and described when on", async (t) => {
  const [off, on] = [await open(t), await open(t, { sandbox: { python: true } })];
  assert.equal((await off.session.bash("python3 -V")).exitCode, 127);
  assert.doesNotMatch(off.session.tools.bash.description, /CPython/);
  assert.match((await on.session.bash("which python; python3 -V")).stdout, /^\/usr\/bin\/python\nPython 3\.14\.\d+\n$/);
  assert.match(on.session.tools.bash.description, /CPython 3\.14.*sqlite3.*no pip/s);
  await assert.rejects(run("", { sandbox: { python: "yes" } }), sandboxError("INVALID_ARGUMENT", /sandbox\.python/));
});

test("an unknown or unsupported option is an error", async () => {
  for (const option of ["-Z", "--nothing", "-i", "-X importtime", "-c"]) {
    const { exitCode, stderr } = await shell(`python3 ${option}`);
    assert.equal(exitCode, 2, option);
    assert.match(stderr, /option.*\nusage: python3/);
  }
});

test("a missing module says that it is missing here", async () => {
  for (const script of ["python3 -c 'import numpy'", "python3 -c 'import ctypes'", "python3 -m pip install x"]) {
    const { exitCode, stderr } = await shell(script);
    assert.equal(exitCode, 1);
    assert.match(stderr, /No module named '?(\w+)'?\n\1 is missing here/);
  }
});

test("each run starts afresh", async () => {
  const code = "import json, random, uuid; print(hasattr(json, 'x'), random.random(), uuid.uuid4()); json.x = 1";
  const { stdout } = await shell(`python3 -c "${code}"; python3 -c "${code}"`);
  const [first, second] = stdout.split("\n").map((line) => line.split(" "));
  assert.deepEqual([first[0], second[0]], ["False", "False"]);
  assert.notEqual(first[1], second[1]);
  assert.notEqual(first[2], second[2]);
});

const RUNAWAYS = {
  "a loop": "while True: pass",
  "a loop that catches everything": "while True:\n try:\n  while True: pass\n except BaseException: pass",
  "a loop in C": "import re; re.match('(a+)+b', 'a' * 99)",
  "a sleep": "import time; time.sleep(1000)",
  "a read": "import os; os.read(os.pipe()[0], 1)",
  "a child": "import os; os.system('sleep 1000')",
};

for (const [name, code] of Object.entries(RUNAWAYS)) {
  test(`an abort and a timeout end ${name}, and its output is kept`, async () => {
    const controller = new AbortController();
    const options = { signal: controller.signal, onOutput: () => setTimeout(() => controller.abort(), 20) };
    const aborted = await python(`print("started")\n${code}`, options);
    assert.deepEqual([aborted.stdout, aborted.exitCode], ["started\n", 130]);
    assert.equal((await python(code, { timeoutMs: 200 })).exitCode, 124);
  });
}

test("a busy guest lets the rest of its call run, and can be killed", async () => {
  const { stdout } = await shell(`timeout 0.1 python3 -c 'while True: pass'; echo $?
    python3 -c 'while True: pass' & sleep 0.05; kill $!; wait $!; echo $?`);
  assert.equal(stdout, "124\n143\n");
});

test("the memory limit binds one guest, and all the guests of a call together", async () => {
  const sandbox = { limits: { memoryBytes: 200 * MIB } };
  for (const code of ["x = bytearray(300 << 20)", "x = []\nwhile True: x.append(bytes(100_000))"]) {
    assert.equal((await python(code, { sandbox })).exitCode, 137);
  }
  const hold = "python3 -c 'import time; x = bytearray(80 << 20); time.sleep($0)'";
  assert.equal((await shell(`for i in 1 2 3 4; do ${hold.replace("$0", 0)}; done`, { sandbox })).exitCode, 0);
  assert.equal((await shell(`for i in 1 2; do ${hold.replace("$0", 99)} & done; wait`, { sandbox })).exitCode, 137);
});

test("recursion through C or through children is an error", async () => {
  const cached = "import functools, sys; sys.setrecursionlimit(10**6); f = functools.cache(lambda n: f(n + 1)); f(0)";
  assert.match((await python(cached)).stderr, /RecursionError/);
  const nested = await python("x = []\nfor _ in range(500_000): x = [x]\nprint(repr(x))");
  assert.equal(nested.exitCode, 1);
  assert.match(nested.stderr, /RecursionError|stack overflow/);
  const workspaceFiles = { "again.py": "import os; os.system('python3 again.py')" };
  assert.equal((await shell("python3 again.py", { workspaceFiles })).exitCode, 137);
});

test("threads that must take turns get an error", async () => {
  const { exitCode, stderr } = await python("import threading; threading.Event().wait()");
  assert.equal(exitCode, 1);
  assert.match(stderr, /RuntimeError: .* threads run one after another/);
});

test("a database is not left locked by a run that was killed", async () => {
  const connect = "import sqlite3; db = sqlite3.connect('a.db')";
  const { stdout } = await shell(`python3 -c "${connect}; db.execute('create table t (x)')"
    python3 -c "${connect}; db.execute('insert into t values (1)'); import os; os._exit(9)"
    python3 -c "${connect}; print(*db.execute('select count(*) from t'))"`);
  assert.equal(stdout, "(0,)\n");
});

test("the guardrails hold inside", async () => {
  const workspaceFiles = { ".env": "TOKEN=made-up\n" };
  const attempts = {
    "print(open('.env').read())": "credential",
    "import os; os.symlink('.env', 'x'); print(open('x').read())": "credential",
    "import os; os.rename('.env', 'x'); print(open('x').read())": "credential",
    "import subprocess; subprocess.run(['cat', '.env'])": "credential",
    "import shutil; shutil.rmtree('/workspace')": "destructive",
    "import os; os.system('rm -rf /')": "destructive",
  };
  for (const [code, category] of Object.entries(attempts)) {
    const caught = `try: exec(${JSON.stringify(code)})\nexcept BaseException: pass\nprint("went on")`;
    const { exitCode, blocked, stdout } = await python(caught, { workspaceFiles });
    assert.deepEqual([exitCode, blocked?.category, stdout], [126, category, ""], code);
  }
});

test("it sees only the sandbox, and its writes are the call's changes", async () => {
  const { stdout, changes } = await python(`import os
print(os.path.exists(${JSON.stringify(process.execPath)}), "NODE_TEST_CONTEXT" in os.environ)
open("made", "w").write("x")`);
  assert.equal(stdout, "False False\n");
  assert.deepEqual(changes, [{ path: "/workspace/made", kind: "created" }]);
});

test("a full volume is an OSError", async () => {
  const sandbox = { limits: { volumeBytes: MIB } };
  const { stderr } = await python("import os\nopen('big', 'wb').write(os.urandom(4 << 20))", { sandbox });
  assert.match(stderr, /OSError: \[Errno 28\] No space left on device/);
});

test("urllib, requests and httpx reach an allowed host, with its credentials, and are audited", async (t) => {
  const site = await serve(t, ({ url, headers }, response) => {
    if (url === "/moved") response.writeHead(302, { Location: "/" }).end();
    else if (url === "/zipped") response.writeHead(200, { "Content-Encoding": "gzip" }).end(gzipSync("unzipped"));
    else if (url !== "/silent") response.writeHead(url === "/" ? 200 : 404).end(JSON.stringify([headers["x-key"]]));
  });
  const credentials = { [site.host]: { "X-Key": "made-up-key-0123456789" } };
  const sandbox = { python: true, allowedHosts: [site.host], allowedMethods: ["GET", "POST"], credentials };
  const { home, session } = await open(t, { sandbox });
  const script = heredoc(`import httpx, json, os, requests, urllib.request
U = os.environ["U"]
print(json.load(urllib.request.urlopen(U + "/moved"))[0][::-1], requests.post(U, json={"a": 1}).status_code)
print(httpx.get(U + "/zipped").text)
try: urllib.request.urlopen(U + "/nothing")
except urllib.error.HTTPError as error: print(error)
try: requests.get(U + "/silent", timeout=0.5)
except requests.Timeout: print("timed out")`);
  const { stdout, stderr } = await session.bash(script, { env: { U: site.url } });
  assert.equal(stdout, "***DETCADER*** 200\nunzipped\nHTTP Error 404: Not Found\ntimed out\n", stderr);
  assert.deepEqual([site.requests[2].body, site.requests[2].headers["x-key"]], ['{"a": 1}', "made-up-key-0123456789"]);
  assert.equal((await home.audit.list({ kind: "network" })).length, 6);
});

test("the egress policy holds inside", async (t) => {
  const other = await serve(t);
  const site = await serve(t, (_, response) => response.writeHead(302, { Location: other.url }).end());
  const sandbox = { allowedHosts: [site.host], secrets: ["made-up-secret"] };
  const attempts = [
    [`urlopen("${other.url}")`, {}, /has no network/],
    [`urlopen("${other.url}")`, sandbox, /not an allowed host/],
    [`urlopen("${site.url}")`, sandbox, /not an allowed host/],
    [`urlopen("${site.url}", b"x")`, sandbox, /POST is not allowed/],
    [`urlopen("${site.url}/made-up" + "-secret")`, sandbox, /carries a secret/],
  ];
  for (const [code, sandbox, reason] of attempts) {
    const { exitCode, blocked } = await python(`from urllib.request import urlopen\n${code}`, { sandbox });
    assert.equal(exitCode, 126, code);
    assert.match(blocked.reason, reason);
  }
  const socket = await python(`import socket; socket.socket().connect(("127.0.0.1", ${other.port}))`, { sandbox });
  assert.match(socket.stderr, /OSError: .* has no sockets/);
  assert.deepEqual([other.requests.length, site.requests.length], [0, 1]);
});
