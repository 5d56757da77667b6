const SHORT_ID = 8;
const numbers = new Intl.NumberFormat('en');

/** As much of an id as the command line prints. */
export function shortId(id: string): string {
  return id.slice(0, SHORT_ID);
}

export function formatCount(count: number): string {
  return numbers.format(count);
}

/** Such as "1 entry" and "2,000 entries". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
