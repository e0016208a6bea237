// The little Markdown that a short answer needs: code blocks, code and bold. It makes no links and no images, with
// which a model that had read a hostile file could send data out.
import { Highlighted } from "../editor/highlighted.js";

const FENCED = /^```.*\n([\s\S]*?)(?:^```$|(?![\s\S]))/m;
const INLINE = /(`[^`\n]+`|\*\*[^*\n]+\*\*)/;

/** `split` puts what its pattern captures at the odd places. */
const isCaptured = (index: number) => index % 2 === 1;

function inline(part: string, index: number) {
  if (!isCaptured(index)) return part;
  return part.startsWith("`") ? <code>{part.slice(1, -1)}</code> : <strong>{part.slice(2, -2)}</strong>;
}

function block(part: string, index: number) {
  if (isCaptured(index)) return <Highlighted code={part.trimEnd()} />;
  return part.trim() && <p>{part.trim().split(INLINE).map(inline)}</p>;
}

export function Prose({ text }: { text: string }) {
  return <div class="prose">{text.split(FENCED).map(block)}</div>;
}
