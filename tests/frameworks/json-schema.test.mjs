// Our check of a tool's input must agree with Ajv's, on every schema below and every value.
import assert from "node:assert/strict";
import { test } from "node:test";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import { installApp } from "./support.mjs";

const VALUES = [
  ...[null, true, false, 0, 1, 2, 2.5, -3, 10, "", "a", "ab", "abc", "😀", "1"],
  ...[[], [1], [1, 1], [1, "a"], ["a", 1], [1, "a", 2], [{ a: 1 }, { a: 1 }], [[1], [[]]]],
  ...[{}, { a: 1 }, { a: "a" }, { b: 1 }, { a: 1, b: 2 }, { a: 1, x1: "a" }, { x1: 1 }, { constructor: 1 }],
];

const IN_BOTH_DRAFTS = [
  ...[true, false, {}, { const: { a: 1 } }, { enum: [1, "a", null, [1]] }, { type: "string", nullable: true }],
  ...["string", "number", "integer", "boolean", "null", "array", "object", ["null", "array"]].map((type) => ({ type })),
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"].map((name) => ({ [name]: 2 })),
  ...["Length", "Items", "Properties"].flatMap((what) => [{ [`min${what}`]: 2 }, { [`max${what}`]: 1 }]),
  ...[{ pattern: "^a.$" }, { pattern: "^.$" }, { uniqueItems: true }, { uniqueItems: false }],
  ...[{ items: { type: "number" } }, { contains: { type: "string" } }, { required: ["a"] }],
  { properties: { a: { type: "number" } }, additionalProperties: false },
  { patternProperties: { "^x": { type: "string" } }, additionalProperties: { const: 1 } },
  { propertyNames: { maxLength: 1 } },
  { dependencies: { a: ["b"], x1: { minProperties: 2 } } },
  ...["allOf", "anyOf", "oneOf"].map((name) => ({ [name]: [{ type: "integer" }, { minimum: 2 }] })),
  { not: { type: "string" } },
  JSON.parse('{ "if": { "type": "string" }, "then": { "minLength": 2 }, "else": { "type": "array" } }'),
  { anyOf: [{ type: "number" }, { type: "array", items: { $ref: "#/properties/value" } }] },
];

const DRAFTS = [
  ["7", Ajv, [{ items: [{ type: "number" }], additionalItems: { type: "string" } }, { additionalItems: false }]],
  [
    "2020-12",
    Ajv2020,
    [
      { prefixItems: [{ type: "number" }, { type: "string" }], items: false },
      { contains: { type: "number" }, minContains: 2, maxContains: 2 },
      { dependentRequired: { a: ["b"] }, dependentSchemas: { b: { maxProperties: 1 } } },
    ],
  ],
];

for (const [draft, Reference, ownSchemas] of DRAFTS) {
  test(`JSON Schema ${draft}`, async (t) => {
    const { session } = await installApp().open(t);
    for (const schema of [...IN_BOTH_DRAFTS, ...ownSchemas]) {
      const inputSchema = { type: "object", properties: { value: schema } };
      const isValid = new Reference({ strict: false, logger: false, meta: false }).compile(inputSchema);
      const { tool } = session.toolset({ addTools: { tool: { description: "", inputSchema, execute() {} } } });
      for (const value of VALUES) {
        const { issues } = tool.inputSchema["~standard"].validate({ value });
        assert.equal(!issues, isValid({ value }), JSON.stringify({ schema, value }));
      }
    }
  });
}
