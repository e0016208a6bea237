// A tool's input, described once for both the model and the check. As a Standard Schema it needs no framework.
import type { InputSchema } from "../index.js";
import { isRecord } from "./options.js";

type Type = keyof typeof HAS_TYPE;

interface Field {
  /** Several mean any one of them. */
  type: Type | readonly Type[];
  description: string;
  /** For an object: what its values are. */
  additionalProperties?: { type: Type };
  minimum?: number;
  maximum?: number;
  enum?: readonly string[];
}

const HAS_TYPE = {
  string: (value: unknown) => typeof value === "string",
  number: Number.isFinite,
  integer: Number.isInteger,
  boolean: (value: unknown) => typeof value === "boolean",
  object: isRecord,
};

export function objectSchema<Input>(
  properties: Record<keyof Input & string, Field>,
  required: (keyof Input & string)[],
): InputSchema<Input> {
  const jsonSchema = () => structuredClone({ type: "object", properties, required, additionalProperties: false });
  const validate = (input: unknown) => {
    if (typeof input !== "object" || input === null) return { issues: [{ message: "The input must be an object." }] };
    // Models often send null for what they leave out.
    const given = Object.entries(input).filter(([, value]) => value !== null && value !== undefined);
    const missing = required.filter((name) => !given.some(([key]) => key === name));
    const messages = [
      ...missing.map((name) => `${name} is required.`),
      ...given.flatMap(([name, value]) => faultOf(name, value, properties) ?? []),
    ];
    if (messages.length > 0) return { issues: messages.map((message) => ({ message })) };
    return { value: Object.fromEntries(given) as Input };
  };
  return {
    "~standard": { version: 1, vendor: "tenantbox", validate, jsonSchema: { input: jsonSchema, output: jsonSchema } },
  };
}

export function jsonSchemaOf({ inputSchema }: { inputSchema: InputSchema<unknown> }): Record<string, unknown> {
  return inputSchema["~standard"].jsonSchema.input();
}

function faultOf(name: string, value: unknown, fields: Record<string, Field>): string | undefined {
  const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
  if (!field) return `Unknown input ${name}. Use one of: ${Object.keys(fields).join(", ")}.`;
  const types = [field.type].flat();
  if (!types.some((type) => HAS_TYPE[type](value))) return `${name} must be of type ${types.join(" or ")}.`;
  const inner = field.additionalProperties?.type;
  if (inner && !Object.values(value as object).every(HAS_TYPE[inner])) {
    return `The values of ${name} must be of type ${inner}.`;
  }
  if ((value as number) < (field.minimum ?? -Infinity)) return `${name} must be at least ${field.minimum}.`;
  if ((value as number) > (field.maximum ?? Infinity)) return `${name} must be at most ${field.maximum}.`;
  if (field.enum && !field.enum.includes(value as string)) return `${name} must be one of: ${field.enum.join(", ")}.`;
  return undefined;
}
