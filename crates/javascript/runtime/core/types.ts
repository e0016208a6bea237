// `util.types`: what a value really is, whatever its prototype says.
import { engine } from "./engine";
import { proxyTargets } from "./proxies";

const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array).prototype, Symbol.toStringTag)
  ?.get as (this: unknown) => string | undefined;

export type TypedArray = Uint8Array | Float64Array | BigInt64Array;

export function classOf(value: unknown): string {
  return (typeof value === "object" && value !== null) || typeof value === "function" ? engine.className(value) : "";
}

export function isTypedArray(value: unknown): value is TypedArray {
  return typedArrayName.call(value) !== undefined;
}

export function isError(value: unknown): value is Error {
  return value instanceof Error || Error.isError(value);
}

export const BOXES: Record<string, { prototype: { valueOf(): unknown } }> = { Number, String, Boolean, BigInt, Symbol };

function hasClass(...names: string[]): (value: unknown) => boolean {
  return (value) => names.includes(classOf(value));
}

const TYPED_ARRAYS = "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64 BigInt64 BigUint64".split(" ");
const PLAIN_CLASSES = "ArrayBuffer DataView Date Map Promise RegExp Set SharedArrayBuffer WeakMap WeakSet".split(" ");

export const types = {
  ...Object.fromEntries(PLAIN_CLASSES.map((name) => [`is${name}`, hasClass(name)])),
  ...Object.fromEntries(TYPED_ARRAYS.map((name) => [`is${name}Array`, hasClass(`${name}Array`)])),
  ...Object.fromEntries(Object.keys(BOXES).map((name) => [`is${name}Object`, hasClass(name)])),
  isAnyArrayBuffer: hasClass("ArrayBuffer", "SharedArrayBuffer"),
  isArgumentsObject: hasClass("Arguments"),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: hasClass("AsyncFunction", "AsyncGeneratorFunction"),
  isBoxedPrimitive: hasClass(...Object.keys(BOXES)),
  isGeneratorFunction: hasClass("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: hasClass("Generator", "AsyncGenerator"),
  isMapIterator: hasClass("Map Iterator"),
  isModuleNamespaceObject: (value: unknown) => Object.prototype.toString.call(value) === "[object Module]",
  isNativeError: Error.isError,
  isProxy: (value: unknown) => proxyTargets.has(value as object),
  isSetIterator: hasClass("Set Iterator"),
  isTypedArray,
};
