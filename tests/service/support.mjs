// Runs the same tests on an embedded `SandboxService` and on a remote one.
import { randomUUID } from "node:crypto";
import { after, describe } from "node:test";
import { SandboxService } from "tenantbox";
import { scratchFolder } from "../support.mjs";
import { startServer } from "./server.mjs";

/**
 * Calls `define` once for each place, to declare its tests. `providers` is by type: embedded they become options, and
 * remotely the server's profiles. The tests of a place share its volumes, so each takes a user of its own.
 */
export function inBothPlaces({ providers = {} }, define) {
  const profiles = mapValues(providers, (provider) => ({ provider }));

  describe("embedded", () => {
    const dataDir = scratchFolder();
    const withProvider = (types) => (profile, type) => ({
      ...types?.[type],
      sandbox: { ...profile, ...types?.[type]?.sandbox },
    });
    define(helpers(({ types, ...options }) => ({
      dataDir,
      ...options,
      types: { ...types, ...mapValues(profiles, withProvider(types)) },
    })));
  });

  describe("remote", () => {
    let starting;
    after(async () => (await starting)?.stop());
    const server = () => (starting ??= startServer({ config: { profiles, onRequest: { limits: true } } }));
    define(helpers(async (options) => ({ ...(await server()).access, ...options })));
  });
}

function helpers(placed) {
  /** A service that stops after the test `t`. */
  const serviceFor = async (t, options = {}) => {
    const service = new SandboxService(await placed(options));
    t.after(() => service.stop());
    return service;
  };
  /** A new user's sandbox of one type, which is released after the test. */
  const connect = async (t, type, options = {}) => {
    const [service, address] = [new SandboxService(await placed(options)), newAddress()];
    t.after(() => service.release(address));
    return (await service.connect({ ...address, types: [type] }))[0];
  };
  return { serviceFor, connect };
}

export function newAddress() {
  return { sessionId: "chat", userId: randomUUID() };
}

function mapValues(record, change) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
