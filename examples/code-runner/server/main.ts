import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { BASE } from "../shared/protocol.js";
import { createApp } from "./app.js";
import { readConfig } from "./config.js";
import { messageOf } from "./http.js";
import { Tenants } from "./tenants.js";

/** There is no login, so only this machine may connect. */
const HOST = "127.0.0.1";

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const cause = isTaken ? "is already in use" : `cannot be used (${messageOf(error)})`;
    throw new Error(`Port ${port} ${cause}. Set PORT to another, or to 0 for any free one.`);
  }
  return (server.address() as AddressInfo).port;
}

async function main(): Promise<void> {
  const config = await readConfig(process.env);
  const tenants = await Tenants.load(config);
  const server = createServer(await createApp(config, tenants));
  const port = await listen(server, config.port);

  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, async () => {
      server.close();
      server.closeAllConnections();
      await tenants.close();
    });
  }

  console.log(`The code runner is at http://${HOST}:${port}${BASE}`);
  console.log(`Its tenants are stored in ${config.dataDir}`);
  console.log(
    config.model ? `The chat uses ${config.model.name}` : "Set CODE_RUNNER_MODEL to add a chat with an agent",
  );
}

main().catch((error) => {
  console.error(`The code runner could not start: ${messageOf(error)}`);
  process.exitCode = 1;
});
