// `util.inspect`, which prints values as Node.js 20 does.

import { CUSTOM_INSPECT, type Dictionary, isObject } from "../core/objects";
import { proxyTargets } from "../core/proxies";
import { Context, colors, defaultOptions, type Options, styles } from "./context";
import { layOut } from "./layout";
import { identify, prefix } from "./names";
import { formatPrimitive, quote } from "./primitives";
import { shapeOf } from "./shapes";

function formatKey(context: Context, key: PropertyKey, isEnumerable = false): string {
  if (typeof key !== "string") return `[${context.stylize(key.toString(), "symbol")}]`;
  if (key === "__proto__") return "['__proto__']";
  if (!isEnumerable) return `[${key}]`;
  return /^[a-zA-Z_]\w*$/.test(key) ? key : context.stylize(quote(key), "string");
}

function formatAccessor(context: Context, owner: object, { get, set }: PropertyDescriptor, level: number): string {
  const label = [get && "Getter", set && "Setter"].filter(Boolean).join("/");
  if (!get || !context.options.getters) return context.stylize(`[${label}]`, "special");
  const value = get.call(owner);
  const text = context.indented(() => formatValue(context, value, level));
  return isObject(value) ? `[${label}] ${text}` : `[${label}: ${text}]`;
}

function formatProperty(context: Context, owner: object, key: PropertyKey, level: number): string {
  const descriptor = Object.getOwnPropertyDescriptor(owner, key) ?? {
    value: Reflect.get(owner, key),
    enumerable: true,
  };
  const text =
    descriptor.get || descriptor.set
      ? formatAccessor(context, owner, descriptor, level)
      : context.indented(() => formatValue(context, descriptor.value, level), context.options.compact === true ? 3 : 2);
  return `${formatKey(context, key, descriptor.enumerable)}: ${text}`;
}

function formatObject(context: Context, value: object, level: number): string {
  const { depth, sorted } = context.options;
  const identity = identify(value);
  const { base, open, close, keys, contents, list } = shapeOf(context, value, identity);
  if (keys.length === 0 && !contents) return base || open + close;
  if (depth !== null && level > depth) {
    const name = prefix(identity, Array.isArray(value) ? "Array" : "Object").trimEnd();
    return context.stylize(identity.name === null ? name : `[${name}]`, "special");
  }

  context.ancestors.push(value);
  context.lastLevel = level;
  const items = contents ? context.indented(() => contents((item) => formatValue(context, item, level + 1))) : [];
  const properties = keys.map((key) => formatProperty(context, value, key, level + 1));
  context.ancestors.pop();

  const entries = items.concat(properties);
  if (sorted && !list) entries.sort(sorted === true ? undefined : sorted);
  const reference = context.circular.indexOf(value) + 1;
  const label = reference ? `${context.stylize(`<ref *${reference}>`, "special")} ${base}`.trimEnd() : base;
  return layOut(context, { base: label, open, close, entries, list }, level);
}

/** What the object's own way of printing gives, if it has one. */
function formatCustom(context: Context, value: Dictionary, receiver: object, level: number): string | undefined {
  const custom = value[CUSTOM_INSPECT];
  if (typeof custom !== "function" || custom === inspect || value.constructor?.prototype === value) return undefined;
  const { options } = context;
  const depth = options.depth === null ? null : options.depth - level;
  const shown = custom.call(receiver, depth, { ...options, stylize: context.stylize.bind(context) }, inspect);
  if (shown === receiver) return undefined;
  if (typeof shown !== "string") return formatValue(context, shown, level);
  return shown.replaceAll("\n", `\n${" ".repeat(context.indentation)}`);
}

function formatValue(context: Context, given: unknown, level: number): string {
  if (!isObject(given) && typeof given !== "function") return formatPrimitive(context, given);
  const value = (proxyTargets.get(given) ?? given) as Dictionary;
  const custom = context.options.customInspect ? formatCustom(context, value, given, level) : undefined;
  if (custom !== undefined) return custom;
  if (!context.ancestors.includes(value)) return formatObject(context, value, level);
  const reference = context.circular.indexOf(value) + 1 || context.circular.push(value);
  return context.stylize(`[Circular *${reference}]`, "special");
}

/** The last three parameters are the old way to give options. */
export function inspect(
  value: unknown,
  options?: Partial<Options> | boolean,
  depth?: number | null,
  isColored?: boolean,
): string {
  const given = typeof options === "boolean" ? { showHidden: options } : options;
  const settings = { ...inspect.defaultOptions, ...given };
  if (depth !== undefined) settings.depth = depth;
  if (isColored !== undefined) settings.colors = isColored;
  return formatValue(new Context(settings), value, 0);
}

inspect.custom = CUSTOM_INSPECT;
inspect.defaultOptions = defaultOptions;
inspect.colors = colors;
inspect.styles = styles;
