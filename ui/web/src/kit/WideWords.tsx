import styles from './WideWords.module.css';

/** A button's words, which on a phone only a screen reader gets. */
export function WideWords({ children }: { children: string }) {
  return <span class={styles.words}>{children}</span>;
}
