// Tools that are described here and carried out elsewhere: by a driver, or by a provider.
import type { Session } from "../../../index.js";
import { compileSchema } from "../../agent/json-schema.js";
import { invalid, SandboxError } from "../../error.js";
import { settingOf } from "../../tools.js";
import { type Operation, operation } from "../kind.js";
import type { DriverOptions } from "./index.js";

export interface ToolSpec<Input = never> extends Pick<Operation, "description" | "input" | "required"> {
  /** Throws for what the schema cannot refuse. */
  check?(input: Input, session: Session, signal: AbortSignal | undefined): unknown;
  /** How long the action is meant to take. */
  durationMs?(input: Input): number;
}

export type ToolSpecs<Inputs> = { [Name in keyof Inputs]: ToolSpec<Inputs[Name]> };

export interface Performer {
  call(name: string, input: object, options: DriverOptions): Promise<object>;
}

export function operationsOf(specs: Record<string, ToolSpec>, session: Session, performer: Performer) {
  const entries = Object.entries(specs).map(([name, { check, durationMs, ...described }]) => {
    const run = async (input: object, { signal }: DriverOptions) => {
      await check?.(input as never, session, signal);
      return performer.call(name, input, { signal, extraMs: durationMs?.(input as never) });
    };
    return [name, operation({ ...described, run })] as const;
  });
  return Object.fromEntries(entries);
}

/** Makes each call wait for the one before it. */
export function inOrder(perform: Performer["call"]): Performer["call"] {
  let queue: Promise<unknown> = Promise.resolve();
  return (name, input, options) => {
    const result = queue.then(() => perform(name, input, options));
    queue = result.catch(() => {});
    return result;
  };
}

/** What is typed goes to a page or an app, and from there over a connection that the proxy cannot read. */
export function refuseSecrets(session: Session, ...texts: (string | undefined)[]): void {
  const { redact } = settingOf(session);
  if (texts.every((text) => text === undefined || redact(text) === text)) return;
  throw new SandboxError("BLOCKED", "The input holds a secret, which must not leave the sandbox. Leave it out.");
}

export function checkSettings(type: string, settings: object, properties: Record<string, object>): void {
  const given = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const faults = compileSchema({ properties })(given, `types.${type}`);
  if (faults.length > 0) throw invalid(faults.join(" "));
}

export const text = (description: string, maxLength = 1000) => ({ type: "string", maxLength, description });
export const flag = (description: string) => ({ type: "boolean", description });
export const integer = (description: string, minimum: number, maximum: number) => {
  return { type: "integer", minimum, maximum, description };
};

export function point(description: string) {
  const items = { type: "integer", minimum: 0, maximum: 32_767 };
  return { type: "array", items, minItems: 2, maxItems: 2, description: `${description} As [x, y], in pixels.` };
}

export const SIZE = { width: integer("In pixels.", 100, 4096), height: integer("In pixels.", 100, 4096) };
export const SIZE_SETTING = {
  type: "object",
  properties: SIZE,
  required: ["width", "height"],
  additionalProperties: false,
};
