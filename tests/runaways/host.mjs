// The process that runaways run in, so that one which did harm would fail its own test and spare the others.
import { createTenantHome } from "tenantbox";

process.on("message", async ({ script, timeoutMs, calls, home: options }) => {
  const home = await createTenantHome(options);
  const session = await home.openSession("main");
  let result;
  for (let call = 0; call < calls && !result?.exitCode; call++) {
    result = await session.bash(script, { timeoutMs, env: { CALL: String(call) } });
  }
  const afterwards = await session.bash("echo still | tr a-z A-Z");
  await home.close();
  const { exitCode, stderr, durationMs } = result;
  process.send({ exitCode, stderr, durationMs, afterwards, peakBytes: process.resourceUsage().maxRSS * 1024 });
});
