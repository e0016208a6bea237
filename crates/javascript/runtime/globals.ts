// What a script finds without importing it.
import * as webStreams from "web-streams-polyfill";
import { defineHidden } from "./core/objects";
import { installProxyTracking } from "./core/proxies";
import { installStacks } from "./core/stack";
import { installJsonWording } from "./core/wording";
import { installIntl } from "./intl";
import { builtinName, builtins } from "./loader/builtins";
import { Buffer } from "./node/buffer/buffer";
import { console } from "./node/console";
import { webcrypto } from "./node/crypto";
import { stdio } from "./node/descriptor-streams";
import { process } from "./node/process";
import { timers } from "./node/timers";
import { AbortController, AbortSignal } from "./web/abort";
import { Blob, File } from "./web/blob";
import { structuredClone } from "./web/clone";
import { TextDecoder, TextDecoderStream, TextEncoder, TextEncoderStream } from "./web/encoding";
import { CustomEvent, Event, EventTarget } from "./web/events";
import { fetch } from "./web/fetch";
import { FormData } from "./web/form-data";
import { Headers } from "./web/headers";
import { Request, Response } from "./web/messages";
import { performance } from "./web/performance";
import { URLSearchParams } from "./web/search-params";
import { URL } from "./web/url";

export function installGlobals(): void {
  installStacks();
  installProxyTracking();
  installJsonWording();
  installIntl();
  // Libraries take it for a sign of Firefox.
  Reflect.deleteProperty(globalThis, "InternalError");
  Object.assign(process, stdio, { getBuiltinModule: (name: string) => builtins.get(builtinName(name) ?? "") });
  Object.assign(globalThis, { global: globalThis, ...timers, structuredClone, performance, fetch, crypto: webcrypto });
  defineHidden(globalThis, {
    ...{ process, console, Buffer },
    ...{ URL, URLSearchParams, TextEncoder, TextDecoder, TextEncoderStream, TextDecoderStream, ...webStreams },
    ...{ Event, CustomEvent, EventTarget, AbortController, AbortSignal },
    ...{ Headers, Request, Response, FormData, Blob, File },
    [Symbol.toStringTag]: "global",
  });
}
