import { useState } from 'preact/hooks';
import { Button } from './Button';
import styles from './Markdown.module.css';
import { tamed } from './Text';

/** Laying out a megabyte at once takes seconds too. */
const PIECE = 20_000;

/** Stands in for Markdown that cannot be formatted. */
export function PlainText({ text }: { text: string }) {
  const [pieces, setPieces] = useState(1);
  // A cut must not fall inside a surrogate pair.
  const cut = (index: number) =>
    index * PIECE + ((text.codePointAt(index * PIECE - 1) ?? 0) > 0xffff ? 1 : 0);
  return (
    <>
      <p class="muted">This is too long or too intricate to format, so it is shown as written.</p>
      {Array.from({ length: pieces }, (_, index) => (
        <p key={index} class={styles.plain}>
          {tamed(text.slice(cut(index), cut(index + 1)))}
        </p>
      ))}
      {cut(pieces) < text.length && (
        <Button onClick={() => setPieces(pieces + 1)}>Show more</Button>
      )}
    </>
  );
}
