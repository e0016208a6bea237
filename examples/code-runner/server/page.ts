// Serves the bundled page. It is read once, so no request ever names a file on the host.
import { randomBytes } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { extname } from "node:path";
import { BASE } from "../shared/protocol.js";
import { type Exchange, HttpError } from "./http.js";
import { pagePolicy } from "./origin.js";

const PUBLIC = new URL("public/", import.meta.url);

const TYPES = new Map([
  [".css", "text/css; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".svg", "image/svg+xml"],
  [".woff2", "font/woff2"],
]);

async function readAssets(): Promise<Map<string, { type: string; body: Buffer }>> {
  const assets = new Map();
  for (const name of await readdir(PUBLIC)) {
    const type = TYPES.get(extname(name));
    if (type) assets.set(`${BASE}/${name}`, { type, body: await readFile(new URL(name, PUBLIC)) });
  }
  return assets;
}

export async function createPage(): Promise<(exchange: Exchange) => void> {
  const html = await readFile(new URL("index.html", PUBLIC), "utf8");
  const assets = await readAssets();

  return ({ request, response, url }) => {
    if (request.method !== "GET" && request.method !== "HEAD") {
      response.setHeader("allow", "GET, HEAD");
      throw new HttpError(405, "INVALID_ARGUMENT", "The page takes only GET and HEAD.");
    }
    const asset = assets.get(url.pathname);
    if (asset) {
      response.writeHead(200, { "content-type": asset.type }).end(asset.body);
    } else if (url.pathname === BASE || url.pathname === `${BASE}/`) {
      const nonce = randomBytes(16).toString("hex");
      const headers = { "content-type": "text/html; charset=utf-8", "content-security-policy": pagePolicy(nonce) };
      response.writeHead(200, headers).end(html.replace("%NONCE%", nonce));
    } else if (url.pathname === "/") {
      response.writeHead(302, { location: BASE }).end();
    } else {
      throw new HttpError(404, "NOT_FOUND", `Nothing is here. The code runner is at ${BASE}.`);
    }
  };
}
