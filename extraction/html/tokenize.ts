import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";

interface Cursor {
  buffer: string;
  index: number;
}

/**
 * Takes the place of the tokenizer's method of this name, which steps through text, scripts and attribute values one
 * character at a time. That takes a tenth of the miner's time. It holds only for a page written in one piece.
 */
function fastForwardTo(this: Cursor, code: number): boolean {
  const found = this.buffer.indexOf(String.fromCharCode(code), this.index + 1);
  this.index = found < 0 ? this.buffer.length - 1 : found;
  return found >= 0;
}

class SkippingTokenizer extends Tokenizer {}
Object.assign(SkippingTokenizer.prototype, { fastForwardTo });

/** Entities are left to be decoded in the few runs that have any, which lets the tokenizer skip ahead. */
export function tokenize(html: string, callbacks: TokenizerCallbacks): void {
  const tokenizer = new SkippingTokenizer({ decodeEntities: false, recognizeSelfClosing: true }, callbacks);
  tokenizer.write(html);
  tokenizer.end();
}
