// What git, pip and npm fetch from. Each is on loopback, and closes after the test `t`.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { serve } from "../http/support.mjs";
import { scratchFolder } from "../support.mjs";

function folderMadeBy(script) {
  const cwd = scratchFolder();
  execFileSync("sh", ["-ec", script], { cwd, env: { PATH: "/usr/local/bin:/usr/bin:/bin" } });
  return cwd;
}

/** Git's own server, with one repository at `/.git`. */
export async function serveGit(t, tls) {
  const commit = "git -c user.name=a -c user.email=a@a.test commit -qm one";
  const root = folderMadeBy(`git init -q; echo cloned > file; git add .; ${commit}`);
  const respond = ({ method, url, headers }, response) => {
    const [PATH_INFO, QUERY_STRING = ""] = url.split("?");
    const env = {
      PATH: process.env.PATH,
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers["content-type"],
      GIT_PROTOCOL: headers["git-protocol"],
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
    };
    const output = execFileSync("git", ["http-backend"], { env, input: server.requests.at(-1).body });
    const type = /^Content-Type: (.*)\r$/m.exec(output)[1];
    response.setHeader("Content-Type", type).end(output.subarray(output.indexOf("\r\n\r\n") + 4));
  };
  const server = await serve(t, respond, tls);
  return server;
}

/** An index with the package `made-up`. Its page links to the wheel at `filesUrl`. */
export function servePythonIndex(t, tls, filesUrl = "") {
  const wheel = "made_up-1-py3-none-any.whl";
  const folder = folderMadeBy(`echo 'print("installed")' > made_up.py; mkdir made_up-1.dist-info; cd made_up-1.dist-info
    printf 'Metadata-Version: 2.1\\nName: made-up\\nVersion: 1\\n' > METADATA
    printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > WHEEL
    touch RECORD; cd ..; python3 -m zipfile -c ${wheel} made_up.py made_up-1.dist-info`);
  const respond = ({ url }, response) => {
    if (url.endsWith(wheel)) response.end(readFileSync(join(folder, wheel)));
    else
      response.setHeader("Content-Type", "text/html").end(`<!DOCTYPE html><a href="${filesUrl}/${wheel}">${wheel}</a>`);
  };
  return serve(t, respond, tls);
}

/** A registry with the package `made-up`. */
export function serveNpmRegistry(t, tls) {
  const manifest = { name: "made-up", version: "1.0.0" };
  const folder = folderMadeBy(`mkdir package; echo '${JSON.stringify(manifest)}' > package/package.json
    echo 'console.log("installed")' > package/index.js; tar -czf made-up.tgz package`);
  const respond = ({ url, headers }, response) => {
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `https://${headers.host}/made-up.tgz` } } };
    response.end(url.endsWith(".tgz") ? readFileSync(join(folder, url)) : JSON.stringify({ ...manifest, versions }));
  };
  return serve(t, respond, tls);
}
