const LINKS = /\[\[(?:[^[\]|]+\|)?([^[\]]+)\]\]|\[([^[\]]+)\]\([^)]*\)/g;
const MARKS = /^\s*(?:#+|[-*>]|\d+\.)\s|^```.*|\*\*|`/gm;

/** The start of a body without its commonest marks. Parsing it would slow the scrolling. */
export function excerpt(markdown: string): string {
  return markdown.replace(LINKS, '$1$2').replace(MARKS, '').trim();
}
