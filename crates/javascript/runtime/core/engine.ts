// What only the host can ask of QuickJS. src/imports.rs has the other side.

export type Bytes = Uint8Array<ArrayBuffer>;

interface Engine {
  /** Takes a line of JSON, with the payload after it or in `bytes`. Throws a failure's code as a string. */
  request(text: string, bytes?: Uint8Array): string | Bytes | undefined;
  evaluate(source: string, filename: string, flags: number): unknown;
  runMicrotasks(): void;
  encodeUtf8(wellFormed: string): Bytes;
  decodeUtf8(bytes: Uint8Array): string;
  /** The internal class, such as "Map Iterator", which a script cannot fake. */
  className(value: object): string;
  heapBytes(): number;
  promiseState(promise: object): number;
  promiseResult(promise: object): unknown;
  /** A view of the state behind `Math.random`, which the snapshot would otherwise freeze. */
  randomState: ArrayBuffer;
}

export const EvalFlag = { script: 0, module: 1, compileOnly: 32 } as const;
export const PromiseState = { pending: 0, fulfilled: 1, rejected: 2 } as const;

// The build puts it there. Scripts never see it.
export const engine: Engine = Reflect.get(globalThis, "engine");
Reflect.deleteProperty(globalThis, "engine");
