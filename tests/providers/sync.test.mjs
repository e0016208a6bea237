import { LOCAL } from "./support.mjs";
import { syncCases } from "./sync-cases.mjs";

syncCases("local", LOCAL);
