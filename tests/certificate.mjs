import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./support.mjs";

/** A new authority, and a certificate from it for `names`. Nothing if there is no OpenSSL 3. */
export function issueCertificate(names) {
  const cwd = scratchFolder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
  const leaf = `-CA ca -CAkey ca.key -addext subjectAltName=${names} -addext basicConstraints=CA:FALSE`;
  for (const rest of ["-subj /CN=authority -keyout ca.key -out ca", `-subj /CN=server -keyout key -out cert ${leaf}`]) {
    if (spawnSync("openssl", `${request} ${rest}`.split(" "), { cwd }).status !== 0) return undefined;
  }
  const [ca, key, cert] = ["ca", "key", "cert"].map((name) => readFileSync(join(cwd, name), "utf8"));
  return { ca, tls: { key, cert } };
}
