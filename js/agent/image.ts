// A picture in a tool's result, which must reach a model as an image and not as its base64.
import type { SandboxImage } from "../../index.js";
import { isRecord } from "../options.js";

/** Takes a result's `image` out of it, if it has one. */
export function splitImage(result: unknown): { rest: unknown; image?: SandboxImage } {
  if (!isRecord(result) || !isImage(result.image)) return { rest: result };
  const { image, ...rest } = result;
  return { rest, image };
}

function isImage(value: unknown): value is SandboxImage {
  return isRecord(value) && typeof value.data === "string" && /^image\/(png|jpeg|gif|webp)$/.test(`${value.mediaType}`);
}

/** The AI SDK's `toModelOutput`. */
export function toModelOutput({ output }: { output: unknown }) {
  const { rest, image } = splitImage(output);
  if (!image) return typeof output === "string" ? { type: "text", value: output } : { type: "json", value: output };
  const { data, mediaType } = image;
  return {
    type: "content",
    value: [
      { type: "text", text: JSON.stringify(rest) },
      { type: "image-data", data, mediaType },
    ],
  };
}
