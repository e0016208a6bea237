import { absent, checkFunction } from "../../core/errors";
import { callBackLater, settleLater, withCallback } from "../../core/loop";
import { type Callback, CUSTOM_PROMISIFY, type Dictionary, defineHidden } from "../../core/objects";
import { constants } from "./arguments";
import { close, read, write } from "./content";
import { exists } from "./names";
import { onDescriptors, onPaths } from "./operations";
import { promises } from "./promises";
import { Dirent, Stats } from "./stats";
import { ReadStream, type StreamOptions, WriteStream } from "./streams";

/** `read` and `write` hand their callback the buffer too. */
function transferring(transfer: (fd: number, buffer: never, ...rest: unknown[]) => number, countName: string) {
  const start = (fd: number, buffer: never, ...rest: unknown[]) => {
    const callback = rest.pop();
    checkFunction("cb", callback);
    callBackLater(
      () => transfer(fd, buffer, ...rest),
      (error, count) => callback(error, count, buffer),
    );
  };
  const promised = (fd: number, buffer: never, ...rest: unknown[]) =>
    settleLater(() => ({ [countName]: transfer(fd, buffer, ...rest), buffer }));
  defineHidden(start, { [CUSTOM_PROMISIFY]: promised });
  return start;
}

const fs: Dictionary = {
  existsSync: exists,
  exists: Object.assign((path: unknown, callback: Callback) => settleLater(() => exists(path)).then(callback), {
    [CUSTOM_PROMISIFY]: (path: unknown) => settleLater(() => exists(path)),
  }),
  readSync: read,
  read: transferring(read, "bytesRead"),
  writeSync: write,
  write: transferring(write, "bytesWritten"),
  closeSync: close,
  close: (fd: number, callback = () => {}) => callBackLater(() => close(fd), callback),
  createReadStream: (path: unknown, options?: StreamOptions) => new ReadStream(path, options),
  createWriteStream: (path: unknown, options?: StreamOptions) => new WriteStream(path, options),
  ...absent("fs", "watch watchFile unwatchFile statfs statfsSync readv readvSync writev writevSync"),
  ...{ ReadStream, WriteStream, Stats, Dirent, constants, promises },
  ...{ F_OK: constants.F_OK, R_OK: constants.R_OK, W_OK: constants.W_OK, X_OK: constants.X_OK },
};

for (const [name, operation] of Object.entries({ ...onPaths, ...onDescriptors })) {
  fs[`${name}Sync`] = operation;
  fs[name] = withCallback(operation);
}
for (const realpath of [fs.realpath, fs.realpathSync]) Object.assign(realpath as Callback, { native: realpath });

export default fs;
