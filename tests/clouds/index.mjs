// Stand-ins for the clouds, on loopback. README.md has their interface.
import { AgentBay } from "./agentbay.mjs";
import { Daytona } from "./daytona.mjs";
import { E2b } from "./e2b.mjs";
import { Northflank } from "./northflank.mjs";
import { OpenSandbox } from "./opensandbox.mjs";
import { Together } from "./together.mjs";
import { Vercel } from "./vercel.mjs";

export { skip } from "./core/machine.mjs";

const STAND_INS = {
  e2b: E2b,
  daytona: Daytona,
  vercel: Vercel,
  northflank: Northflank,
  together: Together,
  opensandbox: OpenSandbox,
  agentbay: AgentBay,
};

export const CLOUDS = Object.keys(STAND_INS);

export function startCloud(name, options) {
  return new STAND_INS[name](options).listen();
}
