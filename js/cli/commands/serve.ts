import { readFileSync } from "node:fs";
import { messageOf } from "../../error.js";
import { command } from "../command.js";
import { type Format, single, UsageError } from "../flags.js";
import { choice, text } from "../formats.js";
import { printResult } from "../output.js";
import { runServer } from "../serve/server.js";

const LEAST_TOKEN_CHARACTERS = 16;

const address: Format<string> = {
  placeholder: "HOST:PORT",
  expected: "an address and a port, as in 127.0.0.1:8080 or [::]:8080",
  parse: (given) => (Number(/^(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})$/.exec(given)?.[1]) < 2 ** 16 ? given : undefined),
};

export const serve = command({
  summary: "Serve all the tenants of a folder over HTTP",
  details: [
    "Clients send $TENANTBOX_TOKEN as their bearer token, and it does not start without one.",
    "It logs JSON to stderr. At SIGTERM it lets the running calls end, and then stops.",
  ],
  refuses: ["tenant", "volume"],
  flags: {
    listen: single(address, "Port 0 takes a free one. Default: 127.0.0.1:8080"),
    config: single(text("FILE"), "JSON with the providers, allowed hosts, limits and caps"),
    "tls-cert": single(text("FILE"), "Speak HTTPS, with this chain of certificates in PEM format"),
    "tls-key": single(text("FILE"), "The certificate's private key"),
    "log-level": single(choice("error", "warn", "info", "debug"), "debug logs every request. Default: info"),
  },
  run(flags) {
    if (flags.tenant || flags.volume) throw new UsageError("serve takes --data-dir, and no --tenant or --volume.");
    if (!flags["tls-cert"] !== !flags["tls-key"]) throw new UsageError("Give --tls-cert and --tls-key together.");
    const settings = {
      token: takeToken(),
      listen: flags.listen ?? "127.0.0.1:8080",
      dataDir: flags["data-dir"] ?? (process.env.TENANTBOX_DATA_DIR || "data"),
      config: contentOf("--config", flags.config) ?? "{}",
      certificates: contentOf("--tls-cert", flags["tls-cert"]),
      key: contentOf("--tls-key", flags["tls-key"]),
      logLevel: flags["log-level"] ?? "info",
    };
    return runServer(settings, (url) => printResult(flags, { url }, `Listening on ${url}\n`));
  },
});

/** It is taken out of the environment, so that no program which a provider starts inherits it. */
function takeToken(): string {
  const token = process.env.TENANTBOX_TOKEN?.trim() ?? "";
  delete process.env.TENANTBOX_TOKEN;
  if (token.length >= LEAST_TOKEN_CHARACTERS && /^[ -~]+$/.test(token)) return token;
  const fault = token ? `must have ${LEAST_TOKEN_CHARACTERS} ASCII characters or more` : "is not set";
  throw new UsageError(`TENANTBOX_TOKEN ${fault}. Make one with: openssl rand -hex 32.`);
}

function contentOf(flag: string, file: string | undefined): string | undefined {
  try {
    return file && readFileSync(file, "utf8");
  } catch (thrown) {
    throw new UsageError(`${flag} cannot be read: ${messageOf(thrown)}.`);
  }
}
