// The pages that the browser's tests visit, and a second server that must never hear from it.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { until } from "../support.mjs";
import { SECRET } from "./support.mjs";

const page = (title, body) => ({
  headers: { "content-type": "text/html; charset=utf-8" },
  body: `<!doctype html><link rel="icon" href="data:,"><title>${title}</title>${body}`,
});
const redirect = (location) => ({ status: 302, headers: { location } });

const FORM = `<form action="/thanks" method="post" enctype="multipart/form-data">
  <label>Name <input name="name"></label>
  <label>Plan <select name="plan"><option>Free<option value="pro">Professional</select></label>
  <label><input type="checkbox" name="terms"> Agree</label>
  <input type="file" name="file" aria-label="Attachment">
  <button>Send</button>
</form>`;

const WIDGETS = `<p id="said">nothing</p><script>const say = (what) => { said.textContent = what }</script>
<button onclick="say('prompt gave ' + prompt('Who?'))">Ask</button>
<button onclick="say('confirm gave ' + confirm('Sure?'))">Confirm</button>
<button onclick="setTimeout(say, 700, 'arrived late')">Later</button>
<button ondblclick="say('double')" oncontextmenu="say('menu'); return false" onmouseenter="say('hovered')">Target</button>
<button onclick="console.warn('careful'); undefinedFunction()">Log</button>
<input aria-label="Keys" onkeyup="say('key ' + event.key)">
<div role="img" aria-label="Card" draggable="true">card</div>
<div role="img" aria-label="Bin" ondragover="return false" ondrop="say('dropped')">bin</div>
<a href="/form" target="_blank">Popup</a> <a href="/report">Report</a> <a href="file:///workspace/cv.txt">Local file</a>`;

const reachingOut = (other) => `<link rel="stylesheet" href="${other}/style">
<img src="${other}/image"><img src="/away"><iframe src="${other}/frame"></iframe><script src="${other}/script"></script>
<a href="${other}/link">Away</a><p id="state">trying</p>
<script>
  const ended = (target) => new Promise((resolve) => { target.onclose = target.onmessage = resolve });
  const inWorker = "fetch('${other}/worker', { mode: 'no-cors' }).finally(() => postMessage(0))";
  navigator.sendBeacon("${other}/beacon");
  Promise.allSettled([
    fetch("${other}/fetch", { mode: "no-cors" }),
    fetch("${other.replace("http", "https")}/tls", { mode: "no-cors" }),
    ended(new WebSocket("${other.replace("http", "ws")}/socket")),
    ended(new Worker(URL.createObjectURL(new Blob([inWorker])))),
  ]).then(() => { state.textContent = "all tried" });
</script>`;

const pages = (other) => ({
  "/form": page("Sign up", FORM),
  "/thanks": page("Thanks", "<h1>Thank you</h1>"),
  "/widgets": page("Widgets", WIDGETS),
  "/long": page("Long", Array.from({ length: 1500 }, (_, line) => `<p>Paragraph ${line + 1}</p>`).join("")),
  "/secret": page(`Key ${SECRET}`, `<p>The key is ${SECRET}</p><script>console.log("${SECRET}")</script>`),
  "/forbidden": { ...page("Forbidden", "<h1>Members only</h1>"), status: 403 },
  "/reaching-out": page("Reaching out", reachingOut(other)),
  "/report": { headers: { "content-disposition": 'attachment; filename="../report.csv"' }, body: "a,b\n1,2\n" },
  "/paper.pdf": { headers: { "content-type": "application/pdf" }, body: "%PDF-1.4\n" },
  "/pem": page("Key", `<p>"-----BEGIN PRIVATE KEY----- ${"MIIE".repeat(10)}"</p>`),
  "/moved": redirect("/form"),
  "/away": redirect(`${other}/redirected`),
  "/to-file": redirect("file:///workspace/cv.txt"),
});

export async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export async function startSite(t) {
  const other = { connections: 0 };
  const otherServer = createServer((_, response) => response.end()).on("connection", () => other.connections++);
  other.url = `http://${await listen(t, otherServer)}`;
  const [posts, paths] = [[], new Set()];
  const server = createServer(async (request, response) => {
    paths.add(request.url);
    if (request.method === "POST") posts.push(await text(request));
    if (request.url === "/never") return;
    if (request.url === "/broken") return request.destroy();
    const { status = 200, headers, body } = pages(other.url)[request.url.split("?")[0]] ?? { status: 404 };
    response.writeHead(status, headers).end(body);
  });
  const host = await listen(t, server);
  return { host, url: `http://${host}`, posts, other, asked: (path) => until(() => paths.has(path)) };
}
