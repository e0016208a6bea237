// How an object is introduced: by its class, or as a function or an error.
import { type Dictionary, isEnumerable, SHOWN_NAME } from "../core/objects";

export interface Identity {
  /** Null if the object has no prototype. */
  name: string | null;
  tag: string;
}

function constructorName(value: object): string | null {
  if (Object.hasOwn(value, SHOWN_NAME)) return Reflect.get(value, SHOWN_NAME);
  for (let link: object | null = value; link; link = Object.getPrototypeOf(link)) {
    const type = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    if (typeof type === "function" && type.name && type.prototype && value instanceof type) return String(type.name);
  }
  return Object.getPrototypeOf(value) === null ? null : "Object <[Object: null prototype] {}>";
}

export function identify(value: object): Identity {
  const name = constructorName(value);
  const tag = (value as Dictionary)[Symbol.toStringTag];
  const isShown = typeof tag === "string" && tag !== name && !isEnumerable(value, Symbol.toStringTag);
  return { name, tag: isShown ? tag : "" };
}

/** Such as "Map(2) ". `kind` stands in for a missing name. */
export function prefix({ name, tag }: Identity, kind: string, size = ""): string {
  if (name !== null) return `${name}${size} ${tag ? `[${tag}] ` : ""}`;
  return `[${kind}${size}: null prototype] ${tag && tag !== kind ? `[${tag}] ` : ""}`;
}

export function describeFunction(value: { name: string }, kind: string): string {
  if (!/^class[\s{]/.test(Function.prototype.toString.call(value))) {
    return `[${kind}${value.name === "" ? " (anonymous)" : `: ${String(value.name)}`}]`;
  }
  const parent = Object.getPrototypeOf(value)?.name;
  return `[class ${(Object.hasOwn(value, "name") && value.name) || "(anonymous)"}${parent ? ` extends ${parent}` : ""}]`;
}

/** Puts the name of the error's class into a stack that begins with its parent's. */
function nameTheClass(stack: string, error: Error, className: string | null): string {
  const name = String(error.name ?? "Error");
  const isUsual = name.endsWith("Error") && stack.startsWith(name) && ":\n".includes(stack.charAt(name.length));
  if (!isUsual || className === null || className === name) return stack;
  return stack.replace(name, className.includes(name) ? className : `${className} [${name}]`);
}

export function describeError(error: Error, identity: Identity, indentation: number): string {
  const stack = nameTheClass(String(error.stack || Error.prototype.toString.call(error)), error, identity.name);
  const text = stack.includes("\n    at") ? stack : `[${stack}]`;
  return text.replaceAll("\n", `\n${" ".repeat(indentation)}`);
}

/** Leaves out the keys that the stack already shows, and adds the hidden ones that matter. */
export function errorKeys(error: Error, keys: PropertyKey[]): PropertyKey[] {
  const isInStack = (key: PropertyKey) =>
    (key === "name" || key === "message" || key === "stack") && String(error.stack).includes(String(error[key]));
  const hidden = ["cause" in error && "cause", Array.isArray(Reflect.get(error, "errors")) && "errors"];
  return [...new Set([...keys.filter((key) => !isInStack(key)), ...hidden.filter((key) => key !== false)])];
}
