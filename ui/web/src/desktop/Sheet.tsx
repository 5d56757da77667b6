import '../styles/base.css';
import { invoke } from '@tauri-apps/api/core';
import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { Button } from '../kit/Button';
import { Text } from '../kit/Text';
import styles from './Sheet.module.css';

interface Props {
  icon: LucideIcon;
  title: string;
  /** What is read. Only this part scrolls. */
  children: ComponentChildren;
  /** What is typed. */
  inputs?: ComponentChildren;
  /** What stands beside the buttons. */
  aside?: ComponentChildren;
  /** The label of the button that closes the window, if it has one. */
  dismissal?: string;
  action?: ComponentChildren;
  onSubmit?: () => void;
}

addEventListener('keydown', (event) => {
  if (event.key === 'Escape') dismiss();
});

/** The layout of each of the app's own windows. */
export function Sheet({ icon: Icon, title, children, inputs, aside, ...footer }: Props) {
  return (
    <form
      class={styles.sheet}
      onSubmit={(event) => {
        event.preventDefault();
        footer.onSubmit?.();
      }}
    >
      <h1 class={styles.title}>
        <Icon aria-hidden />
        <Text>{title}</Text>
      </h1>
      <main class={styles.body}>{children}</main>
      <footer class={styles.footer}>
        {inputs}
        <div class={styles.actions}>
          <div class={styles.aside}>{aside}</div>
          {footer.dismissal && <Button onClick={dismiss}>{footer.dismissal}</Button>}
          {footer.action}
        </div>
      </footer>
    </form>
  );
}

function dismiss() {
  void invoke('dismiss');
}
