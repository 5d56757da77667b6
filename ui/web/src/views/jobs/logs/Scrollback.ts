import { coloursLeftOn } from './ansi';

/** Fifty lines. A very long one counts as several. */
const BLOCK = /(?:[^\n]{0,999}\n|[^\n]{1000}){50}/gy;
const MOST_BLOCKS = 100;
const MOST_CHARACTERS = 1 << 20;

/** The end of a text of any length, in blocks that never change once they are full. */
export class Scrollback {
  /** How many blocks came before those that are kept. */
  dropped = 0;
  private readonly full: string[] = [];
  private characters = 0;
  private open = '';
  /** Each block is coloured by itself, so it starts with what the last one left on. */
  private colours = '';

  get blocks(): string[] {
    return this.open ? [...this.full, this.colours + this.open] : this.full;
  }

  append(text: string): void {
    const waiting = this.open + text;
    let taken = 0;
    for (const [lines] of waiting.matchAll(BLOCK)) {
      const block = this.colours + lines;
      this.keep(block);
      this.colours = coloursLeftOn(block);
      taken += lines.length;
    }
    this.open = waiting.slice(taken);
  }

  private keep(block: string) {
    this.full.push(block);
    this.characters += block.length;
    while (this.full.length > MOST_BLOCKS || this.characters > MOST_CHARACTERS) {
      this.characters -= this.full.shift()?.length ?? 0;
      this.dropped += 1;
    }
  }
}
