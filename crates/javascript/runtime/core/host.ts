// The operations that the host performs. src/request.rs has the other side.
import { type Bytes, engine } from "./engine";

export interface Metadata {
  /** With the file's type in its upper bits. */
  mode: number;
  size: number;
  device: number;
  inode: number;
  links: number;
  owner: number;
  /** Accessed, modified, changed and created, in milliseconds. */
  times: [number, number, number, number];
}

export interface OpenOptions {
  read: boolean;
  write: boolean;
  append: boolean;
  create: boolean;
  exclusive: boolean;
  truncate: boolean;
}

export interface Invocation {
  name: string;
  args: string[];
  env: [string, string][];
  cwd: string;
  pid: number;
  bootstrap: string | null;
  memoryBytes: number;
}

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  stdio: (number | null)[];
  /** Descriptors that become the child's alone. */
  handOver: number[];
}

export interface ResponseHead {
  body: number;
  status: number;
  reason: string;
  url: string;
  redirected: boolean;
  headers: [string, string][];
}

export const URL_PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;
export type UrlParts = Record<(typeof URL_PARTS)[number], string>;

type Nothing = Record<string, never>;
type Path = { path: string };
type Descriptor = { fd: number };
type Pair = { from: string; to: string };

/** Each operation's arguments and reply. */
interface Operations {
  invocation: [Nothing, Invocation];
  exit: [{ status: number }, never];

  open: [Path & OpenOptions & { mode: number }, number];
  close: [Descriptor, undefined];
  read: [Descriptor & { length: number; position?: number }, Bytes];
  readToEnd: [Descriptor, Bytes];
  write: [Descriptor & { position?: number }, undefined];
  truncate: [Descriptor & { size: number }, undefined];
  copy: [{ from: number; to: number }, undefined];
  pipe: [Nothing, [reader: number, writer: number]];
  fstat: [Descriptor, Metadata];

  stat: [Path & { follow: boolean }, Metadata];
  readDir: [Path, [name: string, type: number][]];
  readLink: [Path, string];
  realPath: [Path, string];
  mkdir: [Path & { mode: number }, undefined];
  rmdir: [Path, undefined];
  unlink: [Path, undefined];
  rename: [Pair, undefined];
  symlink: [Pair, undefined];
  link: [Pair, undefined];
  chmod: [Path & { mode: number }, undefined];
  setTimes: [Path & { accessed: number; modified: number; follow: boolean }, undefined];
  announceRemoval: [Path, undefined];
  chdir: [Path, string];
  umask: [{ mask?: number }, number];

  run: [Command, { status?: number; signal?: number }];
  fetch: [{ url: string; method: string; headers: [string, string][]; follows: boolean }, ResponseHead];
  readBody: [{ body: number }, Bytes];
  dropBody: [{ body: number }, undefined];

  start: [{ request: object }, number];
  wait: [{ jobs: number[]; timeoutMs?: number }, number | null];
  finish: [{ job: number }, unknown];
  signal: [{ job: number; signal: number }, undefined];
  cancel: [{ job: number }, undefined];

  hash: [{ algorithm: string }, Bytes];
  random: [{ length: number }, Bytes];
  compress: [{ format: string; level: number }, Bytes];
  decompress: [{ format: string }, Bytes];
  parseUrl: [{ input: string; base?: string }, UrlParts | null];
  changeUrl: [{ href: string; part: string; value: string }, UrlParts];
  zoneAt: [{ zone?: string; seconds: number }, { name: string; offset: number; abbreviation: string } | null];
  setZone: [{ zone?: string }, undefined];
}

export type Operation = keyof Operations;
export type Arguments<Name extends Operation> = Operations[Name][0];
export type Reply<Name extends Operation> = Operations[Name][1];
export type Payload = string | Uint8Array;

// Taken now, since a script may replace them.
const { parse, stringify } = JSON;

/** Performs an operation and waits for it. A failure is thrown as a string: an errno's name, or else its cause. */
export function host<Name extends Operation>(name: Name, args: Arguments<Name>, payload?: Payload): Reply<Name> {
  const line = `{"${name}":${stringify(args)}}\n`;
  const reply =
    typeof payload === "object" ? engine.request(line, payload) : engine.request(line + (payload ?? "").toWellFormed());
  return typeof reply === "string" ? parse(reply) : reply;
}
