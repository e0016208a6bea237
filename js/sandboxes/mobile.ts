// The `mobile` sandbox: an Android device that the host names, driven by adb inside the sandbox.
import type { InputsOf, MobileCalls, MobileSettings } from "../../index.js";
import { invalid, SandboxError } from "../error.js";
import { settingOf } from "../tools.js";
import { showing } from "./driver/host.js";
import { Driver } from "./driver/index.js";
import { integer, operationsOf, point, refuseSecrets, type ToolSpecs, text } from "./driver/tools.js";
import type { Kind } from "./kind.js";

const ADDRESS = /^([a-z\d][a-z\d.-]*|\[[a-f\d:]+\]):\d{1,5}$/i;

export const MOBILE_TOOLS: ToolSpecs<InputsOf<MobileCalls>> = {
  mobile_tap: {
    description: "Tap the Android device's screen.",
    input: { coordinate: point("Where to tap.") },
    required: ["coordinate"],
  },
  mobile_swipe: {
    description: "Swipe across the screen. A slow one that ends where it starts is a long press.",
    input: {
      start: point("Where the finger goes down."),
      end: point("Where it lifts."),
      duration: integer("In milliseconds. Default 300.", 1, 60_000),
    },
    required: ["start", "end"],
    durationMs: ({ duration = 0 }) => duration,
  },
  mobile_input_text: {
    description: "Type into the field that has the focus.",
    input: { text: { ...text("What to type. A line break presses Enter.", 5000), minLength: 1 } },
    required: ["text"],
    check: (input, session) => refuseSecrets(session, input.text),
  },
  mobile_key_event: {
    description: "Press one of Android's keys.",
    input: {
      code: {
        anyOf: [integer("Its number.", 0, 1000), { ...text("Its name.", 50), pattern: "^\\w+$" }],
        description: "Such as 3 or HOME, 4 or BACK, 66 or ENTER, 67 or DEL, 187 or APP_SWITCH.",
      },
    },
    required: ["code"],
  },
  mobile_get_screenshot: {
    description: "See the device's screen. The image's pixels are the coordinates that the other tools take.",
    input: { filename: text("A path in /workspace at which to save it too.") },
  },
  mobile_get_screen_resolution: { description: "Get the screen's width and height in pixels.", input: {} },
};

export const mobile: Kind<MobileSettings> = {
  needsRealOs: true,
  settings: ["device"],

  sandbox(options, { device }, { isRemote }) {
    if (!isAddress(device)) {
      throw invalid('types.mobile.device must say where the device\'s adb listens, as in "192.168.1.20:5555".');
    }
    // A service's own options must allow the device.
    if (isRemote) return options;
    const { allowedHosts = [], network } = options;
    const isClosed = network !== "open" && Array.isArray(allowedHosts);
    return showing(isClosed ? { ...options, allowedHosts: [...allowedHosts, device] } : options);
  },

  async create(context) {
    const { session } = context;
    const { device } = context.settings;
    const { machine, network } = settingOf(session);
    if (!machine?.isNetworkOpen && !network) {
      throw new SandboxError("UNSUPPORTED", `The sandbox has no network. Add ${device} to the service's allowedHosts.`);
    }
    return { operations: operationsOf(MOBILE_TOOLS, session, await Driver.connect("mobile", { device }, context)) };
  },
};

function isAddress(device: unknown): device is string {
  return typeof device === "string" && ADDRESS.test(device);
}
