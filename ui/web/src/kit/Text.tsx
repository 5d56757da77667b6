import { capitalized } from './format';

/** Controls other than white space, and the marks that override or isolate the writing direction. */
const UNRULY = /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that can reorder nothing, for where an element cannot go. */
export function tamed(text: string): string {
  return text.replace(UNRULY, '\ufffd');
}

/** Text that someone else wrote. Its direction does not reach what is around it. */
export function Text({ children, class: className }: { children: string; class?: string }) {
  return <bdi class={className}>{tamed(children)}</bdi>;
}

/** A message of the daemon's, which starts in lower case and has commands in backticks. */
export function Sentence({ children }: { children: string }) {
  const parts = capitalized(tamed(children)).split(/`([^`]*)`/);
  return (
    <bdi>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</bdi>
  );
}
