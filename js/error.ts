import type { SandboxErrorCode } from "../index.js";

export class SandboxError extends Error {
  readonly code: SandboxErrorCode;

  constructor(code: SandboxErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}
SandboxError.prototype.name = "SandboxError";

export function invalid(message: string): SandboxError {
  return new SandboxError("INVALID_ARGUMENT", message);
}

/** Anything can be thrown, even a value that cannot become a string. */
export function messageOf(thrown: unknown): string {
  try {
    return String((thrown as Error | undefined)?.message || thrown);
  } catch {
    return "unknown error";
  }
}
