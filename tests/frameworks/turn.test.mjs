// The agent turn on AI SDK 7. tests/agent runs the same tests on version 6.

import { describe } from "node:test";
import * as ai from "ai";
import { MockLanguageModelV3, MockLanguageModelV4 } from "ai/test";
import { testTurns } from "../agent/turn-suite.mjs";
import { installApp } from "./support.mjs";

const app = installApp();
const imported = await app.import("tenantbox");

describe("through import", () => testTurns(imported, ai, MockLanguageModelV4));
describe("through require, with an older model", () => testTurns(app.require("tenantbox"), ai, MockLanguageModelV3));
