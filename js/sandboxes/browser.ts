// The `browser` sandbox: Chromium, driven by Playwright inside the sandbox.
import { dirname } from "node:path";
import type { BrowserSettings, SandboxOptions } from "../../index.js";
import { BROWSER_TOOLS } from "./browser/tools.js";
import { isLocal, providerOf, showing } from "./driver/host.js";
import { Driver } from "./driver/index.js";
import { checkSettings, integer, operationsOf, SIZE_SETTING } from "./driver/tools.js";
import type { Settings } from "./inside/browser/launch.js";
import type { Kind } from "./kind.js";

export const DEFAULT_VIEWPORT = { width: 1280, height: 720 };

const SETTINGS = {
  viewport: SIZE_SETTING,
  localPorts: { type: "array", items: integer("A port.", 1, 65_535) },
  executablePath: { type: "string", minLength: 1 },
  playwrightPath: { type: "string", pattern: "^/" },
};

/** Their machines get `limits.memoryBytes`, whose default is too little for Chromium. */
const SIZED_BY_LIMIT = ["local", "docker", "docker_host", "kubernetes"];
const MEMORY = "2Gi";

export const browser: Kind<BrowserSettings> = {
  needsRealOs: true,
  settings: ["viewport", "localPorts", "executablePath", "playwrightPath"],

  sandbox(options, settings, { isRemote }) {
    checkSettings("browser", settings, SETTINGS);
    if (isRemote) return options;
    const playwright = playwrightFor(options, settings);
    return showing(withMemory(options), playwright ? [playwright] : []);
  },

  async create(context) {
    const { session, settings, options, isRemote } = context;
    const { viewport = DEFAULT_VIEWPORT, localPorts = [], executablePath } = settings;
    const playwrightPath = isRemote ? settings.playwrightPath : playwrightFor(options, settings);
    const inside: Settings = { viewport, localPorts: [...localPorts], executablePath, playwrightPath };
    const driver = await Driver.connect("browser", inside, context);
    return { tools: session.tools, operations: operationsOf(BROWSER_TOOLS, session, driver) };
  },
};

function withMemory(options: SandboxOptions): SandboxOptions {
  const provider = providerOf(options);
  const isSized = provider?.memory !== undefined || options.limits?.memoryBytes !== undefined;
  if (isSized || !(isLocal(options) || SIZED_BY_LIMIT.includes(provider?.name))) return options;
  return { ...options, provider: { ...provider, memory: MEMORY } };
}

/** On `local`, the application's own will do. */
function playwrightFor(options: SandboxOptions, { playwrightPath }: BrowserSettings): string | undefined {
  return playwrightPath ?? (isLocal(options) ? applicationsPlaywright() : undefined);
}

export function applicationsPlaywright(): string | undefined {
  // tenantbox may be linked into the application, and then does not see its packages.
  const paths = [__dirname, dirname(process.argv[1] ?? "."), process.cwd()];
  try {
    return dirname(require.resolve("playwright-core/package.json", { paths }));
  } catch {
    return undefined;
  }
}
