import type { BashResult, FileEntry, SandboxOptions, Session, TenantHome, Tool, Tools, Toolset } from "../index.js";

/** Hands out sandboxes by user, session and type. With `baseUrl` they are a service's, and otherwise this process's. */
export class SandboxService implements AsyncDisposable {
  constructor(options?: SandboxServiceOptions);
  /** Checks that the folder can be used, or that the service takes the token. `connect` works without it. */
  start(): Promise<void>;
  /** Closes this process's sandboxes. Until the next `start`, `connect` rejects with `CLOSED`. */
  stop(): Promise<void>;
  /** Whether it is started, and its service answers. It never rejects. */
  health(): Promise<boolean>;
  /** One sandbox for each type, in order. The same user and session get the same ones again, from any process. */
  connect<const Types extends readonly SandboxType[] = readonly ["base"]>(
    options: SandboxAddress & { types?: Types | undefined },
  ): Promise<{ -readonly [Index in keyof Types]: SandboxTypes[Types[Index]] }>;
  /** Frees the compute of all the session's sandboxes, whichever process connected them. `/workspace` is kept. */
  release(address: SandboxAddress): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

export interface SandboxServiceOptions {
  /** Embedded: volumes go in `<dataDir>/tenants`. Default `./data`. */
  dataDir?: string | undefined;
  /** Remote: where `tenantbox serve` listens. */
  baseUrl?: RemoteOptions["url"] | undefined;
  bearerToken?: RemoteOptions["token"] | undefined;
  ca?: RemoteOptions["ca"];
  retryMs?: RemoteOptions["retryMs"];
  /** For every type. */
  sandbox?: SandboxOptions | undefined;
  /** For one type. Its `sandbox` is laid over the service's: `limits`, `env` and `secrets` add, and the rest replace. */
  types?: { [Type in SandboxType]?: SettingsOf<Type> | undefined } | undefined;
}

export type SettingsOf<Type> = { sandbox?: SandboxOptions | undefined } & (Type extends keyof SandboxTypeSettings
  ? SandboxTypeSettings[Type]
  : unknown);

export interface RemoteOptions {
  /** Where `tenantbox serve` listens. It may have a path, for a service behind a proxy. */
  url: string | URL;
  /** The service's own, or a tenant's. A function is asked at first, and again whenever its token is refused. */
  token: string | (() => string | Promise<string>);
  /** Certificate authorities in PEM format, to trust in place of Node.js's. */
  ca?: string | Uint8Array | readonly (string | Uint8Array)[] | undefined;
  /** How long a call waits for a service that is restarting or busy. Default 15,000. */
  retryMs?: number | undefined;
  /** One of the `profiles` in the service's config file. Default: its `sandbox`. */
  profile?: string | undefined;
}

/** Mints a token that reaches one tenant and no other, and that expires. It takes the service's own token. */
export function createTenantToken(options: TenantTokenOptions): Promise<TenantToken>;

export interface TenantTokenOptions {
  tenantId: string;
  /** Default 3,600. */
  ttlSeconds?: number | undefined;
  remote: RemoteOptions;
}

export interface TenantToken {
  token: string;
  tenantId: string;
  /** Milliseconds since the Unix epoch. */
  expiresAt: number;
}

export interface SandboxAddress {
  sessionId: string;
  /** The tenant. Without one, the session is a tenant of its own, and shares its files with no other. */
  userId?: string | undefined;
}

/** The sandbox of each type. The file that declares another type adds it here, with `declare module`. */
export interface SandboxTypes {
  base: BaseSandbox;
  code: CodeSandbox;
  filesystem: FilesystemSandbox;
  dummy: DummySandbox;
}

/** What `types.<name>` takes beside `sandbox`, for the types that have settings. */
// biome-ignore lint/suspicious/noEmptyInterface: other files add to it.
export interface SandboxTypeSettings {}

export type SandboxType = keyof SandboxTypes;

/** Every type has a session's methods. Its `tools`, which `run` and `stream` use, are its own. */
export interface Sandbox<Type extends string = string, OwnTools = Toolset> extends Omit<Session, "tools"> {
  readonly type: Type;
  /** The same in every process, and different for each user, session and type. */
  readonly id: string;
  readonly sessionId: string;
  readonly userId: string | undefined;
  readonly tools: OwnTools;
  /** The user's home, for its audit, snapshots and attachments. */
  readonly home: TenantHome;
  /** The session that this sandbox is. Its `id` is the one in the audit. */
  readonly session: Session;
  /** Lets go of it in this process. `connect` gives it again. */
  close(): Promise<void>;
}

/** The last argument of a type's own methods. */
export interface CallOptions {
  signal?: AbortSignal | undefined;
}

/** A method that is also a tool. It takes the tool's input, or the fields of that in order. */
export type SandboxOperation<Input, Fields extends unknown[], Output> = {
  (input: Input, options?: CallOptions): Promise<Output>;
  (...fields: Fields): Promise<Output>;
  (...fields: [...Required<Fields>, CallOptions]): Promise<Output>;
};

/** As the `image` of a tool's result, it reaches a model as an image. */
export interface SandboxImage {
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  /** Base64. */
  data: string;
}

export type BaseSandbox = Sandbox<"base", Tools>;

export interface CodeInput {
  language: "javascript" | "python" | "js" | "py";
  code: string;
  /** In seconds, up to `maxTimeoutMs`. */
  timeout?: number | undefined;
}

export interface CodeSandbox
  extends Sandbox<"code", { run_code: Tool<CodeInput, Pick<BashResult, "stdout" | "stderr" | "exitCode">> }> {
  /** Runs a program in a new process. Like `bash`, it resolves whatever the program does. */
  runCode: SandboxOperation<CodeInput, [language: CodeInput["language"], code: string, timeout?: number], BashResult>;
}

export interface FilesystemSandbox
  extends Sandbox<"filesystem", Record<keyof FilesystemMethods, Toolset[string]>>,
    FilesystemMethods {}

type OnPath<Output> = SandboxOperation<{ path: string }, [path: string], Output>;

export interface FilesystemMethods {
  read_file: OnPath<{ content: string }>;
  read_multiple_files: SandboxOperation<{ paths: string[] }, [paths: string[]], { files: ReadOutcome[] }>;
  write_file: SandboxOperation<{ path: string; content: string }, [path: string, content: string], { path: string }>;
  /** Makes all of the edits, in order, or none. */
  edit_file: SandboxOperation<
    { path: string; edits: FileEdit[]; dry_run?: boolean },
    [path: string, edits: FileEdit[], dry_run?: boolean],
    { diff: string }
  >;
  /** Never replaces what is at the destination. */
  move_file: SandboxOperation<
    { source: string; destination: string },
    [source: string, destination: string],
    { path: string }
  >;
  create_directory: OnPath<{ path: string }>;
  list_directory: SandboxOperation<{ path?: string }, [path?: string], { entries: FileEntry[] }>;
  directory_tree: SandboxOperation<
    { path?: string; depth?: number },
    [path?: string, depth?: number],
    { tree: TreeEntry[] }
  >;
  /** By a part of the name, or by a glob with `*`, `?` and `**`. Case is ignored. */
  search_files: SandboxOperation<
    { path?: string; pattern: string; exclude_patterns?: string[] },
    [path: string, pattern: string, exclude_patterns?: string[]],
    { paths: string[] }
  >;
  get_file_info: OnPath<FileEntry>;
  list_allowed_directories(): Promise<{ directories: string[] }>;
}

export type ReadOutcome = { path: string; content: string } | { path: string; error: string };

export interface FileEdit {
  oldText: string;
  newText: string;
}

export interface TreeEntry {
  name: string;
  type: FileEntry["type"];
  /** For a folder. */
  children?: TreeEntry[];
}

/** Runs nothing: a script succeeds with no output, and every file is empty. */
export interface DummySandbox extends Sandbox<"dummy", Tools> {
  /** What it was asked to do in this process, through its methods or its tools, in order. */
  readonly calls: DummyCall[];
  runCode(language: string, code: string): Promise<BashResult>;
}

export interface DummyCall {
  method: string;
  args: unknown[];
}
