// Tells a model what its shell really has.
import type { Machine } from "./native.js";
import { engine } from "./requests.js";
import type { Setting } from "./session.js";

export const MOST_CHARACTERS = 30_000;

/** `betweenCalls` says what a call inherits from the one before. */
export function describeBash(setting: Setting, betweenCalls?: string): string {
  const { machine, hasSecrets } = setting;
  return [
    ...(machine ? describeMachine(machine, setting, betweenCalls) : describeVirtual(setting, betweenCalls)),
    ...(hasSecrets
      ? ["Secrets are shown as ***REDACTED***. The files hold the real values: never write that marker back."]
      : []),
    `Output over ${MOST_CHARACTERS} characters is cut in the middle, so narrow it with grep, head or tail.`,
  ].join("\n");
}

function describeVirtual(
  { commands, network, guestCommands, guestNotes }: Setting,
  betweenCalls = "The working directory, variables and functions carry over to the next call.",
): string[] {
  const standard = [...engine.commandNames(), ...(network?.commands ?? []), ...guestCommands].filter(
    (name) => !commands.has(name),
  );
  const custom = [...commands.values()].map(
    ({ name, description }) => `- ${name}${description ? `: ${description}` : ""}`,
  );
  return [
    "Run a bash script in a Linux-like sandbox with GNU-style commands, and get its stdout, stderr and exit code.",
    "It starts in /workspace, whose files are kept. /tmp is for scratch files.",
    `${betweenCalls} A call waits for its background jobs.`,
    `Besides bash's builtins, these are all the programs there are: ${standard.join(" ")}.`,
    ...(custom.length > 0 ? ["And these, from the application:", ...custom] : []),
    ...guestNotes,
    describeClient(network),
    "Reading credential files such as .env, and destructive commands, are blocked with exit code 126.",
  ];
}

function describeClient(network: Setting["network"]): string {
  if (!network) return "There is no network, and nothing can be installed.";
  const { hosts, methods, hasCredentials } = network;
  const keys = hasCredentials ? " The application adds its own keys to requests, so send none." : "";
  return `HTTP requests may go only to ${hosts.join(", ")}, with ${methods.join(", ")}.${keys} Nothing can be installed.`;
}

function describeMachine(
  machine: Machine,
  { network }: Setting,
  betweenCalls = "The working directory and exported variables carry over to the next call. Functions do not.",
): string[] {
  const user = machine.isRoot ? "root" : "an ordinary user";
  const excludes = machine.excludes.length > 0 ? `, but for ${machine.excludes.join(", ")}` : "";
  return [
    `Run a bash script on a real Linux machine, as ${user}, and get its stdout, stderr and exit code.`,
    `It starts in /workspace, whose files are kept${excludes}. All else is lost when the machine is replaced.`,
    `${betweenCalls} A job started with & runs on between calls: send its output to a file to read it later.`,
    "Use command -v to see whether a program is installed.",
    describeRoute(machine, network),
    "Credential files such as .env are not on the machine. Destructive commands are blocked with exit code 126.",
  ];
}

function describeRoute({ isNetworkOpen, hasProxy }: Machine, network: Setting["network"]): string {
  if (isNetworkOpen) return "The network is open.";
  if (!network) return "There is no network.";
  const reach = `Only ${network.hosts.join(", ")} can be reached`;
  if (!hasProxy) return `${reach}.`;
  const keys = " The application adds its own keys to http:// requests and sends them on securely, so send none.";
  return `${reach}, through the proxy in $https_proxy.${network.hasCredentials ? keys : ""}`;
}
