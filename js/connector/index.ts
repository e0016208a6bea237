// The connector toolset: a model provisions sandboxes of its own choosing, within the host's caps.
import type {
  Connector,
  ConnectorConfig,
  ConnectorOptions,
  ConnectorTools,
  Toolset,
  WrappedConnectorConfig,
} from "../../index.js";
import { invalid } from "../error.js";
import { checkOptions } from "../options.js";
import { Caps } from "./caps.js";
import { readBase } from "./config.js";
import { Sandboxes } from "./sandboxes.js";
import { createTools } from "./tools.js";

const OPTIONS = ["tenantId", "dataDir", "onAudit", "sandbox", "images", "maxCpu", "maxMemory", "maxSandboxes"];

export async function connectorTools(
  config: ConnectorConfig | WrappedConnectorConfig,
  options: ConnectorOptions,
): Promise<ConnectorTools & Toolset & Connector> {
  checkOptions("connectorTools", options, OPTIONS);
  if (!options) throw invalid("connectorTools needs a tenant, as in connectorTools(config, { tenantId }).");
  const { tenantId, dataDir, onAudit } = options;
  const base = readBase(config, options.sandbox);
  const caps = new Caps(options, base);
  const sandboxes = await Sandboxes.open({ tenantId, dataDir, onAudit }, base, caps);
  const close = { value: () => sandboxes.close() };
  const tools = createTools(sandboxes, caps, base);
  return Object.defineProperties(tools, { close, [Symbol.asyncDispose]: close }) as ConnectorTools &
    Toolset &
    Connector;
}
