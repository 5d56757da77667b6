import { X } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { IconButton } from '../kit/Button';
import { tamed } from '../kit/Text';
import { toastFailure } from '../kit/toast';
import styles from './Items.module.css';

/** A short list in a pane. */
export function Items({ children }: { children: ComponentChildren }) {
  return <ul class={styles.items}>{children}</ul>;
}

interface ItemProps {
  /** What the button that removes it calls it. */
  name?: string;
  onRemove?: () => Promise<unknown>;
  /** What stands at its end, in small print. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Item({ name = '', onRemove, aside, children }: ItemProps) {
  return (
    <li class={styles.item}>
      {children}
      {aside && <span class={styles.aside}>{aside}</span>}
      {onRemove && (
        <IconButton
          icon={X}
          label={`Remove ${tamed(name)}`}
          class={styles.remove}
          onClick={() => void onRemove().catch(toastFailure)}
        />
      )}
    </li>
  );
}
