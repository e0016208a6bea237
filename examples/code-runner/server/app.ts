// Every route, and the checks that come before them.
import type { RequestListener } from "node:http";
import { z } from "zod";
import { type AppInfo, BASE } from "../shared/protocol.js";
import { clearChat, readChat, sendMessage } from "./chat.js";
import type { Config } from "./config.js";
import { deleteFile, downloadFile, listFolder, previewFile, uploadFile } from "./files.js";
import { type Exchange, HttpError, readJson, sendError, sendJson } from "./http.js";
import { stopJob } from "./jobs.js";
import { requireLoopbackHost, requireSameOrigin, setSafeHeaders } from "./origin.js";
import { createPage } from "./page.js";
import { runScript } from "./run.js";
import type { Tenant, Tenants } from "./tenants.js";
import { diffCall, listCalls, undoCall } from "./timeline.js";

/** What it returns is sent as JSON, unless it has already answered. */
type Route = (tenant: Tenant, exchange: Exchange) => unknown;

const API = `${BASE}/api`;

/** They are under `/tenants/<id>`, and get that tenant and no other. */
const TENANT_ROUTES: Record<string, Route> = {
  "POST /run": runScript,
  "POST /stop": stopJob,
  "GET /folder": listFolder,
  "GET /preview": previewFile,
  "GET /file": downloadFile,
  "PUT /file": uploadFile,
  "DELETE /file": deleteFile,
  "GET /usage": ({ home }) => home.volume.usage(),
  "GET /calls": listCalls,
  "GET /diff": diffCall,
  "POST /undo": undoCall,
  "GET /chain": ({ home }) => home.audit.verify(),
};

const CHAT_ROUTES: Record<string, Route> = {
  "GET /chat": readChat,
  "POST /chat": sendMessage,
  "DELETE /chat": clearChat,
};

export async function createApp(config: Config, tenants: Tenants): Promise<RequestListener> {
  const servePage = await createPage();
  const routes = { ...TENANT_ROUTES, ...(config.model && CHAT_ROUTES) };
  const info = (): AppInfo => ({ tenants: tenants.list(), model: config.model?.name });

  async function callApi(exchange: Exchange): Promise<unknown> {
    const { method } = exchange.request;
    const path = exchange.url.pathname.slice(API.length);
    if (method === "GET" && path === "/info") return info();
    if (method === "POST" && path === "/tenants") {
      await tenants.create((await readJson(exchange, z.object({ id: z.string() }))).id);
      return info();
    }
    const [, id = "", action] = /^\/tenants\/([^/]+)(\/.*)$/.exec(path) ?? [];
    const route = routes[`${method} ${action}`];
    if (!route) throw new HttpError(404, "NOT_FOUND", `The API has no ${method} ${path}.`);
    // With real users, this is the place to check that the one who is signed in belongs to the tenant.
    return route(await tenants.get(id), exchange);
  }

  return async (request, response) => {
    try {
      setSafeHeaders(response);
      requireLoopbackHost(request);
      const exchange = { request, response, url: parseTarget(request.url) };
      if (!exchange.url.pathname.startsWith(`${API}/`)) return servePage(exchange);
      requireSameOrigin(request);
      const body = await callApi(exchange);
      if (!response.headersSent) sendJson(response, body ?? {});
    } catch (error) {
      sendError(response, error);
    }
  };
}

function parseTarget(target = ""): URL {
  if (!target.startsWith("/")) throw new HttpError(400, "INVALID_ARGUMENT", "Ask for a path that starts with /.");
  return new URL(`http://localhost${target}`);
}
