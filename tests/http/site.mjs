// The site that curl and wget are compared on. It runs in a worker, since waiting for real bash blocks the main thread.
import { createServer } from "node:http";
import { parentPort } from "node:worker_threads";
import { deflateSync, gzipSync } from "node:zlib";

const DIGITS = "0123456789\n";
/** Those that both sides must send alike. The order of headers, and Connection, differ. */
const ECHOED = /^(accept|authorization|content-type|content-length|cookie|range|referer|user-agent|x-.*)$/;
const visits = new Map();

const pages = {
  "": () => [200, {}, "index\n"],
  "hello.txt": () => [200, { "Content-Type": "text/plain", ETag: '"1"' }, "hello\n"],
  "two%20words": () => [200, {}, "two\n"],
  empty: () => [200, {}, ""],
  status: (query) => [Number(query.get("code")), {}, "page of an error\n"],
  redirect: (query) => [Number(query.get("code") ?? 302), { Location: query.get("to") }, "moved\n"],
  loop: () => [302, { Location: "/loop" }, ""],
  gzip: () => [200, { "Content-Encoding": "gzip" }, gzipSync("unpacked\n")],
  deflate: () => [200, { "Content-Encoding": "deflate" }, deflateSync("unpacked\n")],
  attachment: () => [200, { "Content-Disposition": 'attachment; filename="../report.csv"' }, "a,b\n"],
  login: () => [302, { "Set-Cookie": ["id=7; Path=/; HttpOnly", "old=1; Max-Age=0"], Location: "/echo" }, ""],
  flaky(query) {
    const count = (visits.get(query.get("id")) ?? 0) + 1;
    visits.set(query.get("id"), count % 2);
    return count === 1 ? [503, {}, "busy\n"] : [200, {}, "ready\n"];
  },
  digits(_, request) {
    const [, from, to] = /(\d+)-(\d*)/.exec(request.headers.range) ?? [];
    if (!from) return [200, {}, DIGITS];
    if (from >= DIGITS.length) return [416, { "Content-Range": `bytes */${DIGITS.length}` }, ""];
    const last = Number(to || DIGITS.length - 1);
    return [206, { "Content-Range": `bytes ${from}-${last}/${DIGITS.length}` }, DIGITS.slice(from, last + 1)];
  },
  echo(_, request, body) {
    const headers = Object.entries(request.headers).filter(([name]) => ECHOED.test(name));
    const text = [`${request.method} ${request.url}`, ...headers.map((header) => header.join(": ")).sort(), "", body];
    return [200, {}, `${text.join("\n").replace(/-{24}[0-9a-f]{16}/g, "BOUNDARY")}\n`];
  },
};

const mishaps = {
  silent() {},
  hangup: (response) => response.socket.end(),
  short: (response) => response.socket.end("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nabc"),
};

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  const name = pathname.split("/")[1];
  const body = Buffer.concat(await request.toArray());
  if (name in mishaps) return mishaps[name](response);
  const [status, headers, content] = pages[name]?.(searchParams, request, body) ?? [404, {}, "no such page\n"];
  response.sendDate = false;
  response.writeHead(status, { ...headers, "Content-Length": content.length, Connection: "close" }).end(content);
});
server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));
