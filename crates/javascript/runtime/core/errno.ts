// Failed system calls, as libuv numbers and words them.

export const ERRNOS: Record<string, [number: number, meaning: string]> = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  ESRCH: [3, "no such process"],
  EIO: [5, "i/o error"],
  ENXIO: [6, "no such device or address"],
  ENOEXEC: [8, "exec format error"],
  EBADF: [9, "bad file descriptor"],
  EAGAIN: [11, "resource temporarily unavailable"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EMFILE: [24, "too many open files"],
  EFBIG: [27, "file too large"],
  ENOSPC: [28, "no space left on device"],
  ESPIPE: [29, "invalid seek"],
  EROFS: [30, "read-only file system"],
  EPIPE: [32, "broken pipe"],
  ENAMETOOLONG: [36, "name too long"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
  ENOBUFS: [105, "no buffer space available"],
  ETIMEDOUT: [110, "connection timed out"],
  ECONNREFUSED: [111, "connection refused"],
};

/** From signal 1 on. */
export const SIGNALS = (
  "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG " +
  "XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
)
  .split(" ")
  .map((name) => `SIG${name}`);

export function errnoOf(code: string): number {
  return -(ERRNOS[code]?.[0] ?? 0);
}

export function systemError(code: string, syscall: string, path?: string, dest?: string): Error {
  const subject = (path === undefined ? "" : ` '${path}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
  const error = new Error(`${code}: ${ERRNOS[code]?.[1] ?? "unknown error"}, ${syscall}${subject}`);
  const paths = { ...(path !== undefined && { path }), ...(dest !== undefined && { dest }) };
  return Object.assign(error, { errno: errnoOf(code), code, syscall }, paths);
}

/** Runs host operations, and words a failure as that of `syscall`. */
export function asSyscall<T>(syscall: string, work: () => T, path?: string, dest?: string): T {
  try {
    return work();
  } catch (failure) {
    throw typeof failure === "string" ? systemError(failure, syscall, path, dest) : failure;
  }
}
