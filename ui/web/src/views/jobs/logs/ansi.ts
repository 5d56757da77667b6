/* oxlint-disable no-control-regex -- Escape sequences are made of controls. */

import Anser from 'anser';

const STYLE = /\x1b\[[\d;]{0,32}m/g;
const RESET = /^\x1b\[0*m$/;
/** Window titles, hyperlinks and character sets. */
const TERMINAL_ONLY = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]/g;
const MOST_CARRIED = 4;

export interface Span {
  text: string;
  /** A colour's name, `bold` and the like. */
  looks: string[];
}

/** Backgrounds and exact colours are left out, so that no text can make itself invisible. */
export function spansOf(output: string): Span[] {
  const text = output.replace(TERMINAL_ONLY, '').split('\n').map(lastDrawn).join('\n');
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map((entry) => ({
    text: entry.content,
    looks: [...entry.decorations, ...(entry.fg ? [entry.fg.replace(/^ansi-(bright-)?/, '')] : [])],
  }));
}

/** The sequences that still hold at the end of a text, for what follows it to start with. */
export function coloursLeftOn(text: string): string {
  const latest = text.match(STYLE)?.slice(-MOST_CARRIED) ?? [];
  return latest.slice(latest.findLastIndex((it) => RESET.test(it)) + 1).join('');
}

/** A progress bar draws its line again after each carriage return. */
function lastDrawn(line: string) {
  const drawn = line.split('\r').filter(Boolean);
  const last = drawn.pop() ?? '';
  return (drawn.join('').match(STYLE)?.join('') ?? '') + last;
}
