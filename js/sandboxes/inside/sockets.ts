// The sandbox's own sockets, and its way out: the proxy that enforces `allowedHosts`.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { Failure } from "./protocol.js";

/** The header with which the proxy says that an answer is its own, and not the server's (RFC 9209). */
export const PROXY_STATUS = {
  name: "proxy-status",
  refused: "tenantbox; error=http_request_denied",
  failed: "tenantbox",
};

export function proxyOfSandbox(): URL | undefined {
  const address = process.env.https_proxy || process.env.http_proxy;
  return address ? new URL(address) : undefined;
}

export function loginOf({ username, password }: URL): { username: string; password: string } | undefined {
  return username ? { username: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined;
}

/** A connection through the proxy to `target`, which is `host:port`. */
export async function tunnel(proxy: URL, target: string): Promise<Socket> {
  const login = loginOf(proxy);
  const token = login && Buffer.from(`${login.username}:${login.password}`).toString("base64");
  const headers = { host: target, ...(token && { "proxy-authorization": `Basic ${token}` }) };
  const asked = request({ host: proxy.hostname, port: proxy.port, method: "CONNECT", path: target, headers }).end();
  const [{ statusCode }, socket, early] = (await once(asked, "connect")) as [IncomingMessage, Socket, Buffer];
  if (statusCode === 200) {
    socket.unshift(early);
    return socket;
  }
  socket.destroy();
  if (statusCode === 403) throw new Failure("BLOCKED", notAllowed(target));
  throw new Failure("PROVIDER_UNREACHABLE", `${target} does not answer. Check the address, and that it is running.`);
}

function notAllowed(target: string): string {
  return `The sandbox may not connect to ${target}. Only the application can allow that, in sandbox.allowedHosts.`;
}

/** Gives the address, as `host:port`. */
export async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(true)).on("error", () => resolve(false));
    socket.end();
  });
}
