import type { Hit } from '../api/generated/replies';
import { tamed } from '../kit/Text';
import styles from './Hits.module.css';

/** A hit's snippet with its matches marked. Their ranges count UTF-8 bytes, and a string does not. */
export function Snippet({ snippet, matches }: Pick<Hit, 'snippet' | 'matches'>) {
  const bytes = new TextEncoder().encode(snippet);
  const decoder = new TextDecoder();
  const cuts = [0, ...matches.flatMap(({ start, end }) => [start, end])];
  const parts = cuts.map((cut, index) => tamed(decoder.decode(bytes.slice(cut, cuts[index + 1]))));
  return (
    <bdi class={`truncate ${styles.snippet}`}>
      {parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}
    </bdi>
  );
}
