// The parser takes quadratic time on some shapes and recurses on others, and any agent can write them.

const MOST_CHARACTERS = 64_000;
const MOST_LINES = 2000;
const WIDEST_MARGIN = 80;
const LONGEST_TRAIL = 200;

const MARK = /[*_~`[\]<\\&@]|www\.|:\/\//gi;
/** The indentation, and the markers of quotes, lists and footnotes, that a line starts with. */
const MARGIN = /^(?:[ \t>]|[-+*][ \t]|\d{1,9}[.)][ \t]|\[\^[^\s\]]+\]:)*/gm;
/** At the end of a bare link, such a run is read again from each of its characters. */
const TRAIL = /(?:[!"'),.:;?*_~\]]|&[a-z]+;)+/gi;

/** Whether a text will be parsed in a moment. This itself takes linear time. */
export function isAffordable(written: string): boolean {
  if (written.length > MOST_CHARACTERS) return false;
  const text = written.replace(/\r\n?/g, '\n');
  if (count(text, /\n/g) > MOST_LINES) return false;
  if (longest(text.match(MARGIN)) > WIDEST_MARGIN) return false;
  if (longest(text.match(TRAIL)) > LONGEST_TRAIL) return false;

  // A blank line ends a paragraph or a table, so nothing pairs up across one.
  const blocks = text.split(/\n[ \t]*\n/);
  // Each reference gets a copy of what defines it.
  const copied = longest(blocks.filter((block) => block.includes(']:'))) * count(text, /\]/g);
  return blocks.reduce((sum, block) => sum + shareOf(block), copied / 8e6) <= 1;
}

/** Each divisor is about as much of that work as the parser does in half a second. */
function shareOf(block: string) {
  const lines = block.split('\n');
  const marks = count(block.replace(MARGIN, ''), MARK);
  const depth = Math.max(...(block.match(MARGIN) ?? []).map((it) => count(it, /[>*+.):-]/g)));
  const columns = Math.max(...lines.map((line) => count(line, /\|/g)));
  return (
    marks / 12_000 +
    // A mark may be tried against every other mark, and against every character.
    marks ** 2 / 1e6 +
    (marks * block.length) / 8e6 +
    // After an open bracket, each word looks back for it.
    (block.includes('[') ? block.length ** 2 / 3e8 : 0) +
    // Each line is checked against every open container, and each row is filled to the full width.
    ((depth + columns) * lines.length) / 8000
  );
}

function count(text: string, pattern: RegExp) {
  return text.match(pattern)?.length ?? 0;
}

function longest(texts: string[] | null) {
  return (texts ?? []).reduce((most, text) => Math.max(most, text.length), 0);
}
