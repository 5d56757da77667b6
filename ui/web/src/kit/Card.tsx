import type { ComponentChildren } from 'preact';
import styles from './Card.module.css';

/** A short list in a frame. */
export function Card({ children }: { children: ComponentChildren }) {
  return <ul class={styles.card}>{children}</ul>;
}

interface RowProps {
  icon: ComponentChildren;
  title: ComponentChildren;
  /** What stands at the end of the row. */
  aside?: ComponentChildren;
  /** The lines below the title. */
  children?: ComponentChildren;
}

export function CardRow({ icon, title, aside, children }: RowProps) {
  return (
    <li class={styles.row}>
      <span class={styles.icon}>{icon}</span>
      <div class={styles.words}>
        <div class={styles.title}>{title}</div>
        {children}
      </div>
      {aside && <div class={styles.aside}>{aside}</div>}
    </li>
  );
}
