// These packages are Node's own code, so Node's types describe them. A trailing slash picks the package over the builtin.

declare module "readable-stream" {
  import stream = require("node:stream");
  export = stream;
}

declare module "events/" {
  import events = require("node:events");
  export = events;
}

declare module "string_decoder/" {
  export * from "node:string_decoder";
}

declare module "path-browserify" {
  import path = require("node:path");
  export = path;
}
