// The `agentbay` sandbox: a session of Alibaba Cloud's AgentBay, with its shell and its desktop, phone or browser.
import type { AgentBayDevice, AgentBaySettings } from "../../index.js";
import { SandboxError } from "../error.js";
import { settingOf } from "../tools.js";
import { CLOUD_BROWSER_TOOLS, CloudBrowser } from "./agentbay/browser.js";
import { DESKTOP_TOOLS, desktop } from "./agentbay/desktop.js";
import { phone } from "./agentbay/phone.js";
import { providerOf } from "./driver/host.js";
import { checkSettings, inOrder, operationsOf, type Performer, type ToolSpec } from "./driver/tools.js";
import type { Kind, KindContext } from "./kind.js";
import { MOBILE_TOOLS } from "./mobile.js";

interface Device {
  image: string;
  tools: Record<string, ToolSpec>;
  open(context: KindContext<AgentBaySettings>): Performer & { close?(): Promise<void> };
}

const DEVICES: Record<AgentBayDevice, Device> = {
  desktop: { image: "linux_latest", tools: DESKTOP_TOOLS, open: desktop },
  mobile: { image: "mobile_latest", tools: MOBILE_TOOLS, open: phone },
  browser: {
    image: "browser_latest",
    tools: CLOUD_BROWSER_TOOLS,
    open: ({ session, settings }) => new CloudBrowser(session, settings.playwrightPath),
  },
};

const SETTINGS = { device: { enum: Object.keys(DEVICES) }, playwrightPath: { type: "string", minLength: 1 } };

export const agentbay: Kind<AgentBaySettings> = {
  isReleasedOnClose: true,
  settings: ["device", "playwrightPath"],

  sandbox(options, settings, { isRemote }) {
    checkSettings("agentbay", settings, SETTINGS);
    if (isRemote) return options;
    // Another provider, with its key, is meant for the service's other types.
    const given = providerOf(options)?.name === "agentbay" ? providerOf(options) : { name: "agentbay" as const };
    return { ...options, provider: { ...given, image: given.image ?? DEVICES[settings.device ?? "desktop"].image } };
  },

  create(context) {
    const { session, settings } = context;
    if (settingOf(session).machine?.provider !== "agentbay") {
      const cure = "Use a profile of the service whose provider is agentbay.";
      throw new SandboxError("UNSUPPORTED", `The agentbay sandbox runs on no other provider. ${cure}`);
    }
    const { device = "desktop" } = settings;
    const performer = DEVICES[device].open(context);
    const call = inOrder((name, input, options) => performer.call(name, input, options));
    return {
      tools: session.tools,
      operations: operationsOf(DEVICES[device].tools, session, { call }),
      members: refusalsBeside(device),
      release: async () => performer.close?.(),
    };
  },
};

/** The methods of the other devices, which say how to get them. */
function refusalsBeside(device: AgentBayDevice): object {
  const others = Object.entries(DEVICES).filter(([other]) => other !== device);
  const refusal = (name: string, other: string) => async () => {
    throw new SandboxError("UNSUPPORTED", `This sandbox has no ${name}. Set types.agentbay.device to "${other}".`);
  };
  return Object.fromEntries(
    others.flatMap(([other, { tools }]) => Object.keys(tools).map((name) => [name, refusal(name, other)])),
  );
}
