import assert from "node:assert/strict";
import { test } from "node:test";
import { compareWithReal, serve } from "../http/support.mjs";
import { run } from "../support.mjs";

compareWithReal("curl", "7.88", {
  "a body, and several URLs": "curl -s $U/hello.txt $U --url $U/empty; curl -s $(echo $U | cut -c8-)/hello.txt",
  "the usual headers": "curl -s $U/echo?a=1#fragment",
  "-i, -I and -D":
    "curl -si $U/hello.txt; curl -sI $U/hello.txt; curl -s -D h -o b $U/hello.txt; cat h b; curl -sD - $U",
  "an HTTP error is no failure": "curl -sS $U/missing",
  "-f": "curl -fsS -o out $U/missing; echo $?; ls; curl -fs $U/status?code=500; echo $?; curl -fsSI $U/missing",
  "--fail-with-body": "curl -sS --fail-with-body $U/missing",
  "the last URL gives the exit code": "curl -fsS $U/missing $U; echo $?; curl -fsS --fail-early $U/missing $U",
  "-o and -O": "curl -s -o a -O $U $U/hello.txt?x=1 $U; curl -so e $U/empty; curl -sO $U/two%20words; tail *",
  "folders for the output": `curl -s --create-dirs -o a/b/c $U; curl -sO --output-dir d --create-dirs $U/hello.txt
    curl -s -o missing/x $U; echo $?; curl -sO $U/; echo $?; find . -type f | sort`,
  "-J takes no folder and overwrites nothing": "curl -sOJ $U/attachment; curl -sOJ $U/attachment; echo $?; tail -v *",
  "-L": "curl -s $U/redirect?to=/hello.txt; curl -sLi $U/redirect?to=hello.txt; curl -sSL --max-redirs 2 $U/loop",
  "a POST after each redirect": `for code in 301 302 303 307 308; do
    curl -sL -d a=1 "$U/redirect?to=/echo&code=$code"; done; curl -sL -X POST -d a=1 $U/redirect?to=/echo`,
  "-H": `printf 'X-A: 1\\nX-B: 2\\n' > h; curl -s -H @h -H 'X-A: 3' -H 'X-Empty;' -H User-Agent: -H 'accept: a/b' $U/echo`,
  "-A, -e, -u and -r": "curl -s -A me -e http://127.0.0.1/ -u ada:made-up $U/echo; curl -s -r 2-4 $U/digits",
  "a login in the URL, and a bearer": `curl -s http://ada:p%40ss@$(echo $U | cut -c8-)/echo
    curl -s --oauth2-bearer made-up $U/echo`,
  "-d": `printf 'x=1\\r\\ny=2\\n' > f; curl -s -d a=1 -d @f --data-raw @f --data-binary @f $U/echo
    echo piped | curl -s -d @- $U/echo; curl -s -d '' $U/echo; curl -s -X DELETE $U/echo; curl -s -X POST $U/echo`,
  "--data-urlencode": `echo 'é &' > f
    curl -s --data-urlencode 'q=a b&c~' --data-urlencode =a=b --data-urlencode n@f --data-urlencode @f $U/echo`,
  "-G": "curl -sG -d a=1 --data-urlencode 'q=x y' $U/echo?z=0; curl -s --url-query 'q=x y' $U/echo",
  "--json": `curl -s --json '{"a":' --json '1}' $U/echo; curl -s -X PUT -H 'Content-Type: text/x' -d '{}' $U/echo`,
  "-F": `echo text > a.txt; echo data > b; curl -s -F k=v -F f=@a.txt -F 'g=@b;filename=c.bin;type=x/y' -F 'h=<b' \\
    -F i=@b -F 'j={};type=application/json' --form-string 's=@x;y' $U/echo`,
  "-T": "echo up > 'a b'; curl -s -T 'a b' $U/echo/; curl -s -T missing $U/echo 2>/dev/null",
  cookies: `curl -s -b 'a=1; b=2' $U/echo; curl -sL -c jar $U/login; grep -v '^# ' jar; curl -s -b jar $U/echo
    curl -sL $U/login`,
  "--compressed": "curl -s --compressed $U/gzip $U/deflate $U; curl -s $U/gzip | gunzip; curl -sI --compressed $U/gzip",
  "-C": "printf 0123 > digits; curl -s -C - -O $U/digits; curl -s -C - -O $U/digits; echo $?; cat digits",
  "-w": `curl -sL -o out -w '%{http_code} %{size_download} %{content_type} %{num_redirects} %{url_effective}\\n' \\
    $U/redirect?to=/hello.txt; curl -s -w '%{redirect_url} %{method} %% %header{location}\\t%{stderr}%{nope}x\\n' $U/loop
    curl -sf -w '%{exitcode} %{errormsg} %{size_header}%{onerror}!\\n' $U/missing $U
    curl -so out -w '%{json}' $U | grep -o '"http_code":200'; curl -so out -w '%{time_total}' $U | tr 0-9 0`,
  "-v": "curl -sv $U/hello.txt 2>&1 | grep '^[<>]'",
  "--retry": "curl -s --retry 2 -o out $U/flaky?id=1; cat out; curl -fsS --retry 1 $U/flaky?id=2",
  "-m": "curl -sS -m 0.2 -w '%{http_code}' $U/silent",
  "--max-filesize": "curl -sS --max-filesize 3 $U/hello.txt",
  "a server that hangs up": "curl -sS $U/hangup; echo $?; curl -sS $U/short",
  "--proto": "curl -sS --proto =https $U; echo $?; curl -sS --proto =https,http --tlsv1.2 $U",
  "bad usage": "exec 2>/dev/null; curl; echo $?; curl --nope $U; echo $?; curl -m soon $U; echo $?; curl -I -d a $U",
});

test("ways round the policy are refused by name", async (t) => {
  const { host, url, port, requests } = await serve(t);
  const sandbox = { allowedHosts: [host] };
  const options = ["-k", `-x ${url}`, `--resolve localhost:${port}:127.0.0.1`, "--unix-socket s", "--cacert c", "-n"];
  for (const option of options) {
    const { stderr, exitCode } = await run(`curl ${option} ${url}`, { sandbox });
    assert.equal(exitCode, 2);
    assert.ok(stderr.startsWith(`curl: option ${option.split(" ")[0]}: is not available in this sandbox: `), stderr);
  }
  for (const other of ["file:///workspace/x", `ftp://${host}/`, `gopher://${host}/`]) {
    const { stderr, exitCode } = await run(`curl ${other}`, { sandbox });
    assert.equal(exitCode, 1);
    assert.match(stderr, new RegExp(`Protocol "${other.split(":")[0]}" not supported`));
  }
  assert.deepEqual(requests, []);
});

test("a URL that curl would expand is an error without -g", async (t) => {
  const { host, url, requests } = await serve(t);
  const script = `curl -s '${url}/[1-3]'; echo $?; curl -s '${url}/{a,b}'; echo $?; curl -sg '${url}/[1-3]' '${url}?a[b]'`;
  assert.equal((await run(script, { sandbox: { allowedHosts: [host] } })).stdout, "3\n3\nok\nok\n");
  assert.deepEqual(
    requests.map(({ url }) => url),
    ["/[1-3]", "/?a[b]"],
  );
});

test("a refused connection is exit 7", async (t) => {
  const { host, url, close } = await serve(t);
  close();
  const { stderr, exitCode } = await run(`curl ${url}`, { sandbox: { allowedHosts: [host] } });
  assert.equal(exitCode, 7);
  assert.match(stderr, /^curl: \(7\) Failed to connect to 127.0.0.1 port \d+ after \d+ ms/);
});
