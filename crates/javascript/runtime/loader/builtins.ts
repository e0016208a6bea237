// Node's own modules.
import { StringDecoder } from "string_decoder/";
import * as webStreams from "web-streams-polyfill";
import { absent, codedError } from "../core/errors";
import { mostlyAbsent } from "../node/absent";
import { assert, strict } from "../node/assert";
import * as buffer from "../node/buffer";
import { ChildProcess, exec, execFile, spawn } from "../node/child/async";
import { execFileSync, execSync, spawnSync } from "../node/child/sync";
import { console } from "../node/console";
import { crypto } from "../node/crypto";
import { EventEmitter } from "../node/events";
import fs from "../node/fs";
import { httpModule } from "../node/http";
import os from "../node/os";
import { path } from "../node/path";
import { process } from "../node/process";
import querystring from "../node/querystring";
import { readline } from "../node/readline";
import { consumers, Stream } from "../node/stream";
import { test } from "../node/test";
import { timerPromises, timers } from "../node/timers";
import url from "../node/url";
import util from "../node/util";
import vm from "../node/vm";
import zlib from "../node/zlib";
import { performance } from "../web/performance";

const ABSENT = "cluster dgram diagnostics_channel domain http2 inspector repl trace_events wasi".split(" ");

const childProcess = { ChildProcess, exec, execFile, execFileSync, execSync, spawn, spawnSync };

/** `module` joins them in commonjs.ts. */
export const builtins = new Map<string, unknown>(
  Object.entries({
    assert,
    "assert/strict": strict,
    buffer: { ...buffer },
    child_process: { ...childProcess, ...absent("child_process", "fork", 'Use spawn("node", [file]).') },
    console,
    constants: fs.constants,
    crypto,
    events: EventEmitter,
    fs,
    "fs/promises": fs.promises,
    http: httpModule("http:"),
    https: httpModule("https:"),
    os,
    path,
    "path/posix": path,
    perf_hooks: { performance, ...absent("perf_hooks", "PerformanceObserver monitorEventLoopDelay") },
    process,
    querystring,
    readline,
    "readline/promises": readline.promises,
    stream: Stream,
    "stream/consumers": consumers,
    "stream/promises": Stream.promises,
    "stream/web": { ...webStreams },
    string_decoder: { StringDecoder },
    timers: { ...timers, promises: timerPromises },
    "timers/promises": timerPromises,
    tty: { isatty: () => false },
    url,
    util,
    "util/types": util.types,
    vm,
    zlib,
    "node:test": test,
    ...mostlyAbsent,
  }),
);

/** The key in `builtins` that a specifier names, if it names one. Throws for a module of Node's that is not here. */
export function builtinName(specifier: string): string | undefined {
  const name = specifier.replace(/^node:/, "");
  const key = [name, specifier].find((key) => builtins.has(key));
  if (key || (name === specifier && !ABSENT.includes(name))) return key;
  const names = [...builtins.keys()].filter((key) => !key.includes("/") && !(key in mostlyAbsent)).join(", ");
  const message = `The module '${specifier}' is not available in js-exec, which has ${names}.`;
  throw codedError(Error, "ERR_UNKNOWN_BUILTIN_MODULE", message);
}
