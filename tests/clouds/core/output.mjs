// What the clouds do to a command's bytes on their way out.
import { StringDecoder } from "node:string_decoder";

/** Wraps a listener so that it hears text, in which bytes that are not UTF-8 are lost. */
export function asText(onText) {
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  return (name, bytes) => {
    const text = decoders[name].write(bytes);
    return text && onText(name, text);
  };
}

/** Reads a command to its end. Gives its outcome, with each stream and their mixture as text. */
export async function collect(command) {
  const text = { stdout: "", stderr: "", mixed: "" };
  const add = (name, piece) => {
    text[name] += piece;
    text.mixed += piece;
  };
  return { ...(await command.read(asText(add))), ...text };
}

/** Go, in which most of the daemons are written, has no exit code for a process that a signal ended. */
export const goExitCode = ({ exitCode, signal }) => (signal ? -1 : exitCode);
