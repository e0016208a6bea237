/** The audit's records of connections, each as a line. */
export async function connections(home) {
  const records = await home.audit.list({ kind: ["network", "guardrail_block"] });
  return records.map(
    ({ kind, method, subject }) => `${kind === "network" ? "allowed" : "refused"} ${method} ${subject}`,
  );
}
