// Makes a method and a tool of each of a type's operations.
import type { CallOptions, Session, Toolset } from "../../index.js";
import { splitImage, toModelOutput } from "../agent/image.js";
import { describeIssues, type Input, offeredSchema, readInput } from "../agent/input.js";
import { type Redact, redactValue } from "../agent/redact.js";
import { invalid, messageOf, SandboxError } from "../error.js";
import { isRecord } from "../options.js";
import { request } from "../requests.js";
import type { Operation } from "../sandboxes/kind.js";
import { handleOf } from "../session.js";
import { settingOf } from "../tools.js";

export interface BoundOperation {
  method(...args: unknown[]): Promise<unknown>;
  tool: Toolset[string];
}

export function bindOperation(name: string, operation: Operation, session: Session): BoundOperation {
  const { redact } = settingOf(session);
  const input = inputOf(name, operation);
  const call = async (given: unknown, options: CallOptions) => {
    try {
      const parsed = await input.parse(given);
      if (parsed.issues) throw invalid(describeIssues(parsed.issues));
      const recorded = JSON.stringify(redactValue(parsed.value, redact));
      await request((number) => handleOf(session).recordTool(number, name, recorded));
      return redactResult(await operation.run(parsed.value as never, options), redact);
    } catch (thrown) {
      throw options.signal?.aborted && thrown === options.signal.reason ? thrown : redactError(thrown, redact);
    }
  };
  const tool = {
    description: operation.description,
    inputSchema: offeredSchema(input, redact),
    toModelOutput,
    async execute(given: unknown, options?: { abortSignal?: AbortSignal | undefined }) {
      try {
        const output = await call(given, { signal: options?.abortSignal });
        return operation.forModel ? operation.forModel(output) : output;
      } catch (thrown) {
        return { error: messageOf(thrown) };
      }
    },
  };
  return { method: async (...args) => call(...readArguments(args, Object.keys(operation.input))), tool };
}

function inputOf(name: string, { input: properties, required = [] }: Operation): Input {
  const { jsonSchema, parse } = readInput(name, { properties, required, additionalProperties: false });
  // Models often send null for what they leave out.
  const withoutNulls = (value: object) => Object.fromEntries(Object.entries(value).filter(([, one]) => one != null));
  return { jsonSchema, parse: (value) => parse(isRecord(value) ? withoutNulls(value) : (value ?? {})) };
}

/** Either `(input, options?)` or `(...fields, options?)`. */
function readArguments(args: unknown[], fields: string[]): [input: unknown, options: CallOptions] {
  if (isRecord(args[0])) return [args[0], readOptions(args[1])];
  const last = args.at(-1);
  const endsInOptions = args.length > fields.length || (isRecord(last) && "signal" in last);
  const values = endsInOptions ? args.slice(0, -1) : args;
  if (values.length > fields.length) throw invalid(`There are too many arguments. Give: ${fields.join(", ")}.`);
  const input = Object.fromEntries(values.map((value, index) => [fields[index], value]));
  return [input, readOptions(endsInOptions ? last : undefined)];
}

function readOptions(given: unknown): CallOptions {
  const options = given ?? {};
  if (!isRecord(options)) throw invalid("The last argument must be an object, such as { signal }.");
  const { signal, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown) throw invalid(`Unknown option ${unknown}. Use one of: signal.`);
  if (signal != null && !(signal instanceof AbortSignal)) throw invalid("signal must be an AbortSignal.");
  return { signal: signal ?? undefined };
}

/** An image is left whole: its base64 shows no text, and may by chance have the shape of a key. */
function redactResult(result: unknown, redact: Redact): unknown {
  const { rest, image } = splitImage(result);
  const redacted = redactValue(rest, redact);
  return image ? { ...(redacted as object), image } : redacted;
}

function redactError(thrown: unknown, redact: Redact): Error {
  const message = redact(messageOf(thrown));
  return thrown instanceof SandboxError ? new SandboxError(thrown.code, message) : new Error(message);
}
