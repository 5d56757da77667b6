import type { ComponentChildren } from 'preact';
import styles from './FieldRow.module.css';

/** Short fields of a dialog, side by side. */
export function FieldRow({ children }: { children: ComponentChildren }) {
  return <div class={styles.row}>{children}</div>;
}
