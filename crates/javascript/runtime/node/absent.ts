// Modules that packages import and seldom use. They load, and what needs a socket or a thread says that it is absent.
import { absent } from "../core/errors";
import { URL } from "../web/url";

const USE_FETCH = "Use fetch.";
const OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const IPV4 = new RegExp(`^(${OCTET}\\.){3}${OCTET}$`);

const isIPv4 = (text: string) => IPV4.test(text);
const isIPv6 = (text: string) => /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);
const lookups = absent("dns", "lookup resolve resolve4 resolve6 resolveMx resolveTxt reverse", USE_FETCH);

export const mostlyAbsent = {
  async_hooks: absent("async_hooks", "AsyncLocalStorage createHook executionAsyncId"),
  dns: { ...lookups, promises: lookups },
  "dns/promises": lookups,
  net: {
    isIPv4,
    isIPv6,
    isIP: (text: string) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0),
    ...absent("net", "connect createConnection createServer Server Socket", USE_FETCH),
  },
  tls: absent("tls", "connect createServer TLSSocket", USE_FETCH),
  v8: absent("v8", "serialize deserialize getHeapStatistics"),
  worker_threads: {
    isMainThread: true,
    threadId: 0,
    parentPort: null,
    workerData: null,
    ...absent("worker_threads", "Worker MessageChannel"),
  },
};
