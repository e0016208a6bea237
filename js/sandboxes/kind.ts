// What a type of sandbox is. It uses only a session's methods, so it works embedded and remote alike.
import type { CallOptions, SandboxOptions, Session, TenantHome, Toolset } from "../../index.js";

/** Each is listed in js/service/kinds.ts, and typed in `SandboxTypes` and `SandboxTypeSettings`. */
export interface Kind<Settings extends object = object> {
  /** On the `virtual` provider, `connect` then rejects with `UNSUPPORTED`. */
  needsRealOs?: boolean;
  /** For compute that is paid for: closing the sandbox, or stopping the service, also releases it. */
  isReleasedOnClose?: boolean;
  /** The names that `types.<name>` takes beside `sandbox`. Any other is refused. The kind checks their values. */
  settings?: readonly (keyof Settings & string)[];
  /** The options of its home, from the service's `sandbox` with the type's own laid over it. */
  sandbox?(options: SandboxOptions, settings: Settings, place: { isRemote: boolean }): SandboxOptions;
  /** Options that it has unless the host sets them, or the provider or the service refuses them. */
  prefers?: SandboxOptions;
  /** Called once in each process that connects. */
  create(context: KindContext<Settings>): Parts | Promise<Parts>;
}

export interface KindContext<Settings extends object = object> {
  home: TenantHome;
  /** This type's own. Another process may release it between any two calls, and the next then finds a new machine. */
  session: Session;
  settings: Settings;
  /** What the home was opened with. A service may have narrowed it. */
  options: SandboxOptions;
  /** On a service, whose provider and whose files are not this host's. */
  isRemote: boolean;
}

/** What a type adds to the methods of a session, which every sandbox has. */
export interface Parts {
  /** By the tool's name. Each becomes a method too. */
  operations?: Record<string, Operation>;
  /** Tools that audit and redact by themselves, such as the session's. */
  tools?: Toolset;
  /** More methods and properties. They win over the session's. */
  members?: object;
  /** Runs before the machine is removed, but only in a process that has connected. */
  release?(): Promise<void>;
}

/**
 * A method and a tool in one. Either way its input is checked, its call audited, and its result or failure redacted.
 * The method takes the input as one object, or its fields in order, and then `CallOptions`.
 */
export interface Operation<Input = never, Output = unknown> {
  description: string;
  /** The JSON Schema of each field of the input. */
  input: Record<string, object>;
  required?: readonly string[];
  /** The method's name, where it is not the tool's. */
  method?: string;
  /** Gives JSON data, or throws a `SandboxError`. A model sees the result's `image`, a `SandboxImage`, as an image. */
  run(input: Input, options: CallOptions): Promise<Output>;
  /** What the tool gives, where the method's result is too much for a model. */
  forModel?(output: Output): unknown;
}

/** Ties the type of `forModel`'s argument to that of `run`'s result. */
export function operation<Input, Output>(definition: Operation<Input, Output>): Operation {
  return definition as Operation;
}
