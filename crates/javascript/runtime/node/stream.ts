// The package `readable-stream`, with the bridges to web streams that it leaves out.
import Stream from "readable-stream";
import { ReadableStream } from "web-streams-polyfill";
import { Blob } from "../web/blob";
import { asBuffer } from "./buffer/buffer";

Object.assign(Stream.Readable, {
  fromWeb: (source: AsyncIterable<unknown>, options?: object) =>
    Stream.Readable.from(source, { objectMode: false, ...options }),
  toWeb: (source: AsyncIterable<unknown>) => ReadableStream.from(source),
});

async function blob(source: AsyncIterable<unknown>): Promise<Blob> {
  return new Blob(await Array.fromAsync(source));
}

export const consumers = {
  blob,
  arrayBuffer: async (source: AsyncIterable<unknown>) => (await blob(source)).arrayBuffer(),
  buffer: async (source: AsyncIterable<unknown>) => asBuffer(await (await blob(source)).bytes()),
  text: async (source: AsyncIterable<unknown>) => (await blob(source)).text(),
  json: async (source: AsyncIterable<unknown>) => JSON.parse(await consumers.text(source)),
};

export { Stream };
