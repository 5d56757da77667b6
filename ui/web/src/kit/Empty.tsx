import { CircleAlert, type LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { Failed, Unreachable } from '../api/client';
import { Command } from './Command';
import styles from './Empty.module.css';
import { Sentence } from './Text';

interface Props {
  icon: LucideIcon;
  title: ComponentChildren;
  /** What would be here, in a sentence or two. */
  children?: ComponentChildren;
  /** How to make one here. */
  action?: ComponentChildren;
  /** How to make one in a terminal. */
  command?: string;
}

export function Empty({ icon: Icon, title, children, action, command }: Props) {
  return (
    <div class={styles.empty}>
      <span class={styles.icon}>
        <Icon aria-hidden />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
      {command && <Command text={command} />}
    </div>
  );
}

/** Stands in for what has not been read: nothing while it loads, and the reason if it cannot be. */
export function Unread({ error }: { error?: Error | null }) {
  // The shell has a banner for a daemon that is down.
  if (!error || error instanceof Unreachable) return null;
  return (
    <Empty icon={CircleAlert} title={<Sentence>{error.message}</Sentence>}>
      {error instanceof Failed && error.hint && <Sentence>{error.hint}</Sentence>}
    </Empty>
  );
}
