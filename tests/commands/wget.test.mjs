import assert from "node:assert/strict";
import { test } from "node:test";
import { compareWithReal, serve } from "../http/support.mjs";
import { run } from "../support.mjs";

/** Leaves out the lines of the progress meter, and the blank ones round them. */
const LOG = "2>&1 | grep -v '^ *0K\\|^$\\|^Reusing\\|^Connecting'";

compareWithReal("wget", "1.21", {
  "names of files": "wget -q $U/hello.txt $U/hello.txt $U $U/two%20words $U/empty?a=b/c; tail *",
  "-O": "wget -qO- $U/hello.txt; wget -q -O both $U $U/hello.txt; wget -qO none $U/missing; echo $?; tail *",
  "-P and -i": 'printf "$U/hello.txt\\n\\n$U\\n" | wget -q -P a/b -i -; find . -type f | sort',
  "the log": `wget $U/redirect?to=/hello.txt ${LOG}; wget -O- $U ${LOG}; wget $U/missing ${LOG}`,
  "-nv": "wget -nv $U/hello.txt; wget -nv $U/missing",
  "-S": "wget -qS -O out $U/hello.txt",
  "-nc": "echo old > hello.txt; wget -nc $U/hello.txt; tail *",
  "-c": "printf 0123 > digits; wget -qc $U/digits; wget -qc $U/digits; printf he > hello.txt; wget -qc $U/hello.txt; tail *",
  "--spider": "wget -q --spider $U/hello.txt; echo $?; wget -q --spider $U/missing; echo $?; ls",
  headers: "wget -qO- --header 'X-A: 1' --header='Accept: a/b' -U me --referer=x $U/echo; wget -qO- $U/echo",
  "a login": "wget -qO- --auth-no-challenge --user ada --password made-up $U/echo; wget -q $U/status?code=401",
  bodies: `echo data > f; wget -qO- --post-data a=1 $U/echo; wget -qO- --post-file f $U/redirect?to=/echo
    wget -qO- --method put --body-file f "$U/redirect?to=/echo&code=307"`,
  "cookies last for the run": "wget -qO- $U/login",
  "--content-disposition": "wget -q --content-disposition $U/attachment; ls",
  "--content-on-error": "wget -qO- --content-on-error $U/status?code=500",
  "--max-redirect": "wget -nv --max-redirect 2 $U/loop",
  "failures of the network": "wget -q -t 1 -T 0.2 $U/silent; echo $?; wget -q -t 2 --waitretry 0 $U/hangup",
  "a file that cannot be made": "wget -q -O missing/x $U",
});

test("ways round the policy are refused by name", async (t) => {
  const { host, url, requests } = await serve(t);
  const sandbox = { allowedHosts: [host] };
  for (const option of ["--no-check-certificate", `-e http_proxy=${url}`, "-r"]) {
    const { stderr, exitCode } = await run(`wget ${option} ${url}`, { sandbox });
    assert.equal(exitCode, 2);
    assert.ok(stderr.startsWith(`wget: option ${option.split(" ")[0]}: is not available in this sandbox: `), stderr);
  }
  assert.match((await run(`wget ftp://${host}/x`, { sandbox })).stderr, /Unsupported scheme ‘ftp’/);
  assert.deepEqual(requests, []);
});

test("a download that breaks off goes on from where it was", async (t) => {
  const { host, url } = await serve(t, (request, response) => {
    if (request.headers.range === "bytes=3-") return response.writeHead(206).end("def");
    response.socket.end("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nabc");
  });
  const { stdout } = await run(`wget -q --waitretry 0 ${url}/f && tail -v *`, { sandbox: { allowedHosts: [host] } });
  assert.equal(stdout, "==> f <==\nabcdef");
});
