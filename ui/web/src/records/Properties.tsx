import clsx from 'clsx';
import type { ComponentChildren } from 'preact';
import styles from './Properties.module.css';

/** A record's fields, two abreast where there is room. */
export function Properties({ children }: { children: ComponentChildren }) {
  return <dl class={styles.properties}>{children}</dl>;
}

export function Property(props: { name: string; wide?: boolean; children: ComponentChildren }) {
  return (
    <div class={clsx(styles.property, props.wide && styles.wide)}>
      <dt>{props.name}</dt>
      <dd>{props.children}</dd>
    </div>
  );
}
