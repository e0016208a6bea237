// How a stand-in says no, and the checks that make it stricter than a client would like.

/** Each cloud words this in its own shape. `code` is the cloud's name for the error, if it has one. */
export class Refusal extends Error {
  constructor(status, message, code) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export function ensure(condition, status, message, code) {
  if (!condition) throw new Refusal(status, message, code);
}

/** The refusal quotes the key, so that a client that repeats a server's words is caught leaking it. */
export function ensureKey(given, expected, status = 401) {
  ensure(given === expected, status, given ? `Invalid credentials: ${given}` : "Credentials are missing");
}

export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, "The body is not JSON");
  }
}

const isString = (value) => typeof value === "string";
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

const TYPES = {
  any: () => true,
  boolean: (value) => typeof value === "boolean",
  integer: Number.isInteger,
  list: Array.isArray,
  string: isString,
  strings: (value) => Array.isArray(value) && value.every(isString),
  map: (value) => isObject(value) && Object.values(value).every(isString),
};

/**
 * Gives `value` if it has only the fields in `fields`, so that a misspelt one is never ignored. A field's type is a
 * name in TYPES, a list of choices, or more fields. A field whose name ends in "!" is required.
 */
export function shaped(value, fields, where = "body") {
  ensure(isObject(value), 400, `${where} must be an object`);
  for (const name of Object.keys(value)) {
    ensure(name in fields || `${name}!` in fields, 400, `${where}.${name} is not a known field`);
  }
  for (const [key, type] of Object.entries(fields)) {
    const name = key.replace("!", "");
    const [field, path] = [value[name], `${where}.${name}`];
    if (field === undefined || field === null) ensure(name === key, 400, `${path} is required`);
    else if (Array.isArray(type)) ensure(type.includes(field), 400, `${path} must be one of ${type.join(", ")}`);
    else if (isObject(type)) shaped(field, type, path);
    else ensure(TYPES[type](field), 400, `${path} must be of type ${type}`);
  }
  return value;
}

/** Fields that the cloud knows and the stand-in does nothing with. */
export const unchecked = (names) => Object.fromEntries(names.split(" ").map((name) => [name, "any"]));

export const isCidr = (text) => /^(\d{1,3}(\.\d{1,3}){3}|[\da-f]*:[\da-f:]*)(\/\d{1,3})?$/i.test(text);
export const isDomain = (text) => !isCidr(text) && /^(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*$/i.test(text);

export function ensureEach(items, isValid, what) {
  for (const item of items ?? []) ensure(isValid(item), 400, `${JSON.stringify(item)} is not ${what}`);
}
