// Checks a tool's input against JSON Schema, drafts 7 to 2020-12. `format` is an annotation, as the later drafts say.
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../options.js";

/** Gives the faults of `value`, as sentences about `place`. */
export type Check = (value: unknown, place: string) => string[];
type Schema = Record<string, unknown>;
/** Builds the check of one keyword from its argument. `sub` compiles a schema within this one. */
type Keyword = (argument: never, sub: (schema: unknown) => Check, schema: Schema) => Check;

const UNSUPPORTED = ["unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"];
const BOUND = /^((min|max)(imum|Length|Items|Contains|Properties)|exclusiveM(in|ax)imum|multipleOf)$/;

const IS = {
  string: (value: unknown) => typeof value === "string",
  number: (value: unknown): value is number => Number.isFinite(value),
  integer: Number.isInteger,
  boolean: (value: unknown) => typeof value === "boolean",
  null: (value: unknown) => value === null,
  array: Array.isArray,
  object: isRecord,
};

/** Throws if the schema has something that cannot be checked. */
export function compileSchema(root: Schema): Check {
  const compiled = new Map<unknown, Check>();
  const compile = (schema: unknown): Check => {
    if (typeof schema === "boolean") return must("be left out", () => schema);
    if (!isRecord(schema)) throw new Error(`${JSON.stringify(schema)} is not a schema`);
    const known = compiled.get(schema);
    if (known) return known;
    // Listed before its parts are compiled, since one of them may refer back to it.
    const parts: Check[] = [];
    const check = all(parts);
    compiled.set(schema, check);
    for (const [name, argument] of Object.entries(schema)) {
      if (UNSUPPORTED.includes(name)) throw new Error(`${name} is not supported`);
      if (BOUND.test(name) && typeof argument !== "number") throw new Error(`${name} must be a number`);
      if (name === "$ref") parts.push(compile(follow(root, argument)));
      const keyword = KEYWORDS.get(name);
      if (keyword) parts.push(keyword(argument as never, compile, schema));
    }
    return check;
  };
  return compile(root);
}

function follow(root: Schema, reference: unknown): unknown {
  const [start, ...steps] = decodeURIComponent(String(reference)).split("/");
  const step = (at: unknown, name: string) =>
    (at as Schema | undefined)?.[name.replace(/~1/g, "/").replace(/~0/g, "~")];
  const target = start === "#" ? steps.reduce(step, root) : undefined;
  if (target === undefined) throw new Error(`$ref ${reference} does not point into this schema`);
  return target;
}

const all =
  (checks: Check[]): Check =>
  (value, place) =>
    checks.flatMap((check) => check(value, place));

const passes = (check: Check, value: unknown) => check(value, "").length === 0;
const inside = (place: string, key: string | number) => (place ? `${place}.${key}` : `${key}`);
const json = (value: unknown) => JSON.stringify(value);

/** A check that says nothing of values of other types. */
function only<T>(isType: (value: unknown) => value is T, check: (value: T, place: string) => string[]): Check {
  return (value, place) => (isType(value) ? check(value, place) : []);
}

function must<T>(rule: string, holds: (value: T) => boolean): (value: T, place: string) => string[] {
  return (value, place) => (holds(value) ? [] : [`${place || "The input"} must ${rule}.`]);
}

const ofNumber = (rule: string, holds: (value: number) => boolean) => only(IS.number, must(rule, holds));
const ofString = (rule: string, holds: (value: string) => boolean) => only(IS.string, must(rule, holds));
const ofArray = (rule: string, holds: (value: unknown[]) => boolean) => only(IS.array, must(rule, holds));
const ofKeys = (rule: string, holds: (keys: string[]) => boolean) =>
  only(
    IS.object,
    must(rule, (value: Schema) => holds(Object.keys(value))),
  );

function eachItem(checkAt: (index: number) => Check | undefined): Check {
  return only(IS.array, (items: unknown[], place) =>
    items.flatMap((item, index) => checkAt(index)?.(item, inside(place, index)) ?? []),
  );
}

function eachProperty(checkOf: (name: string) => Check | undefined): Check {
  return only(IS.object, (value, place) =>
    Object.entries(value).flatMap(([name, item]) => checkOf(name)?.(item, inside(place, name)) ?? []),
  );
}

function required(names: string[]): Check {
  if (!Array.isArray(names)) throw new Error("required must be a list of names");
  return only(IS.object, (value, place) =>
    names.filter((name) => !Object.hasOwn(value, name)).map((name) => `${inside(place, name)} is required.`),
  );
}

/** Patterns written for other validators often have escapes, such as `\_`, that Unicode mode refuses. */
function regExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}

const type: Keyword = (given: string | string[], _, { nullable }) => {
  const names = [given, nullable === true ? "null" : []].flat() as (keyof typeof IS)[];
  const unknown = names.find((name) => !Object.hasOwn(IS, name));
  if (unknown !== undefined) throw new Error(`${json(unknown)} is not a type`);
  return must(`be of type ${names.join(" or ")}`, (value) => names.some((name) => IS[name](value)));
};

const tuple: Keyword = (schemas: unknown[], sub) => {
  const checks = schemas.map(sub);
  return eachItem((index) => checks[index]);
};

const itemsAfter = (first: unknown, check: Check) =>
  eachItem((index) => (Array.isArray(first) && index < first.length ? undefined : check));

const dependencies: Keyword = (byName: Schema, sub) =>
  all(
    Object.entries(byName).map(([name, needs]) => {
      const check = Array.isArray(needs) ? required(needs) : sub(needs);
      return only(IS.object, (value, place) => (Object.hasOwn(value, name) ? check(value, place) : []));
    }),
  );

function choice(rule: string, isEnough: (matches: number) => boolean): Keyword {
  return (schemas: unknown[], sub) => {
    const checks = schemas.map(sub);
    return must(rule, (value) => isEnough(checks.filter((check) => passes(check, value)).length));
  };
}

const KEYWORDS = new Map<string, Keyword>(
  Object.entries({
    type,
    const: (one: unknown) => must(`be ${json(one)}`, (value) => isDeepStrictEqual(value, one)),
    enum: (values: unknown[]) =>
      must(`be one of: ${values.map(json).join(", ")}`, (value) => values.some((one) => isDeepStrictEqual(value, one))),

    minimum: (least: number) => ofNumber(`be at least ${least}`, (value) => value >= least),
    maximum: (most: number) => ofNumber(`be at most ${most}`, (value) => value <= most),
    exclusiveMinimum: (bound: number) => ofNumber(`be more than ${bound}`, (value) => value > bound),
    exclusiveMaximum: (bound: number) => ofNumber(`be less than ${bound}`, (value) => value < bound),
    // Rounded, since 0.07 / 0.01 is not quite 7.
    multipleOf: (unit: number) =>
      ofNumber(`be a multiple of ${unit}`, (value) => Number.isInteger(Number((value / unit).toPrecision(15)))),

    minLength: (least: number) => ofString(`have at least ${least} characters`, (text) => [...text].length >= least),
    maxLength: (most: number) => ofString(`have at most ${most} characters`, (text) => [...text].length <= most),
    pattern(source: string) {
      const pattern = regExp(source);
      return ofString(`match ${source}`, (text) => pattern.test(text));
    },

    minItems: (least: number) => ofArray(`have at least ${least} items`, (items) => items.length >= least),
    maxItems: (most: number) => ofArray(`have at most ${most} items`, (items) => items.length <= most),
    uniqueItems: (isAsked: boolean) =>
      ofArray(
        "have no item twice",
        (items) => !isAsked || items.every((item, at) => items.findIndex((one) => isDeepStrictEqual(one, item)) === at),
      ),
    prefixItems: tuple,
    items: (items: unknown, sub, schema) =>
      Array.isArray(items) ? tuple(items as never, sub, schema) : itemsAfter(schema.prefixItems, sub(items)),
    additionalItems: (rest: unknown, sub, { items }) => itemsAfter(items, sub(Array.isArray(items) ? rest : true)),
    contains(wanted: unknown, sub, schema) {
      const { minContains = 1, maxContains = Infinity } = schema as Record<string, number>;
      const check = sub(wanted);
      return ofArray(`have ${minContains} to ${maxContains} items that match ${json(wanted)}`, (items) => {
        const count = items.filter((item) => passes(check, item)).length;
        return count >= minContains && count <= maxContains;
      });
    },

    required,
    minProperties: (least: number) => ofKeys(`have at least ${least} properties`, (keys) => keys.length >= least),
    maxProperties: (most: number) => ofKeys(`have at most ${most} properties`, (keys) => keys.length <= most),
    propertyNames(names: unknown, sub) {
      const check = sub(names);
      return ofKeys(`have only keys that match ${json(names)}`, (keys) => keys.every((key) => passes(check, key)));
    },
    properties(byName: Schema, sub) {
      const checks = new Map(Object.entries(byName).map(([name, schema]) => [name, sub(schema)]));
      return eachProperty((name) => checks.get(name));
    },
    patternProperties: (byPattern: Schema, sub) =>
      all(
        Object.entries(byPattern).map(([source, schema]) => {
          const [pattern, check] = [regExp(source), sub(schema)];
          return eachProperty((name) => (pattern.test(name) ? check : undefined));
        }),
      ),
    additionalProperties(rest: unknown, sub, { properties, patternProperties }) {
      const [patterns, check] = [Object.keys(patternProperties ?? {}).map(regExp), sub(rest)];
      const isNamed = (name: string) => Object.hasOwn(properties ?? {}, name) || patterns.some((one) => one.test(name));
      return eachProperty((name) => (isNamed(name) ? undefined : check));
    },
    dependencies,
    dependentRequired: dependencies,
    dependentSchemas: dependencies,

    allOf: (schemas: unknown[], sub) => all(schemas.map(sub)),
    anyOf: choice("match one of its schema's alternatives", (matches) => matches > 0),
    oneOf: choice("match exactly one of its schema's alternatives", (matches) => matches === 1),
    not(refused: unknown, sub) {
      const check = sub(refused);
      return must(`not match ${json(refused)}`, (value) => !passes(check, value));
    },
    if(condition: unknown, sub, schema) {
      const [test, whenTrue, whenFalse] = [sub(condition), sub(schema.then ?? true), sub(schema.else ?? true)];
      return (value, place) => (passes(test, value) ? whenTrue : whenFalse)(value, place);
    },
  } satisfies Record<string, Keyword>),
);
