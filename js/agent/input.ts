// The kinds of schema that a host's tool may have, behind one interface.
import type { InputSchema } from "../../index.js";
import { invalid, messageOf } from "../error.js";
import { isRecord } from "../options.js";
import { compileSchema } from "./json-schema.js";
import type { Redact } from "./redact.js";

type JsonSchema = Record<string, unknown>;
type Issue = { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined };
type Outcome = { value: unknown; issues?: undefined } | { issues: readonly Issue[] };

interface StandardProperties {
  vendor: string;
  validate(value: unknown): Outcome | Promise<Outcome>;
  jsonSchema?: { input(options: { target: string }): JsonSchema };
}

/** What the AI SDK's `jsonSchema()` and `zodSchema()` return. */
interface SdkSchema {
  jsonSchema: JsonSchema;
  validate?(value: unknown): PromiseLike<{ success: true; value: unknown } | { success: false; error: unknown }>;
}

export interface Input {
  jsonSchema: JsonSchema;
  /** Gives the value that the tool runs on, with the schema's defaults and transforms, or else the faults. */
  parse(value: unknown): Outcome | Promise<Outcome>;
}

export function readInput(toolName: string, schema: unknown): Input {
  try {
    const input = inputOf(schema);
    // Models' providers all want this at the top, and some want `properties` too.
    const jsonSchema = { type: "object", properties: {}, ...input.jsonSchema };
    if (jsonSchema.type !== "object") throw new Error("it must describe an object");
    return { ...input, jsonSchema };
  } catch (thrown) {
    throw invalid(`The inputSchema of the tool ${toolName} cannot be used: ${messageOf(thrown)}.`);
  }
}

function inputOf(schema: unknown): Input {
  // ArkType's schemas are functions.
  const standard = (schema as { "~standard"?: StandardProperties } | undefined)?.["~standard"];
  if (standard) {
    const jsonSchema = standard.jsonSchema?.input({ target: "draft-07" }) ?? convertWithSdk(schema, standard.vendor);
    return { jsonSchema, parse: (value) => standard.validate(value) };
  }
  if (!isRecord(schema)) throw new Error("it must be JSON Schema, or a Standard Schema such as Zod's");
  if (Object.values(schema).some((field) => isRecord(field) && "~standard" in field)) {
    throw new Error("its fields must be wrapped in one schema, as z.object() does");
  }
  return Symbol.for("vercel.ai.schema") in schema ? sdkInput(schema as unknown as SdkSchema) : jsonInput(schema);
}

/** Before 4.2, Zod could not give its JSON Schema. */
function convertWithSdk(schema: unknown, vendor: string): JsonSchema {
  try {
    return require("ai").asSchema(schema).jsonSchema;
  } catch {
    throw new Error(`this ${vendor} schema gives no JSON Schema. Use one that does, such as Zod's from 4.2 on`);
  }
}

function sdkInput({ jsonSchema, validate }: SdkSchema): Input {
  if (!validate) return jsonInput(jsonSchema);
  const parse = async (value: unknown) => {
    const result = await validate(value);
    return result.success ? { value: result.value } : { issues: [{ message: messageOf(result.error) }] };
  };
  return { jsonSchema, parse };
}

function jsonInput(given: JsonSchema): Input {
  const jsonSchema = JSON.parse(JSON.stringify(given));
  const check = compileSchema({ type: "object", ...jsonSchema });
  const parse = (value: unknown) => {
    const faults = check(value, "");
    return faults.length > 0 ? { issues: faults.map((message) => ({ message })) } : { value };
  };
  return { jsonSchema, parse };
}

/** Each issue's message, after the place that it is about. */
export function describeIssues(issues: readonly Issue[]): string {
  const describe = ({ message, path = [] }: Issue) => {
    const place = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
    return place ? `${place}: ${message}.` : message;
  };
  return issues.map(describe).join(" ");
}

/**
 * The schema that frameworks see. It lets a value through as it is: `execute` parses it, and a transform must not run
 * on its own result. A schema can run the host's code, so what it says is redacted.
 */
export function offeredSchema({ jsonSchema, parse }: Input, redact: Redact): InputSchema<unknown> {
  const copy = () => structuredClone(jsonSchema);
  const refuse = (fault: unknown) => ({ issues: [{ message: redact(messageOf(fault)) }] });
  const validate = (value: unknown) => {
    const judge = ({ issues }: Outcome) => (issues ? refuse(describeIssues(issues)) : { value });
    try {
      const outcome = parse(value);
      return outcome instanceof Promise ? outcome.then(judge, refuse) : judge(outcome);
    } catch (thrown) {
      return refuse(thrown);
    }
  };
  const standard = { version: 1, vendor: "tenantbox", validate, jsonSchema: { input: copy, output: copy } };
  // A Standard Schema may answer with a promise, which the built-in tools' never do.
  return { "~standard": standard } as InputSchema<unknown>;
}
