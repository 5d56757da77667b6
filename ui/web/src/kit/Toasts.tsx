import { X } from 'lucide-preact';
import { IconButton } from './Button';
import { Notice } from './Notice';
import { dismiss, toasts } from './toast';
import styles from './Toasts.module.css';

export function Toasts() {
  return (
    <div class={styles.toasts}>
      {toasts.value.map((toast) => (
        <Notice key={toast.message} {...toast} class={styles.toast}>
          <IconButton
            icon={X}
            label="Dismiss"
            class={styles.dismiss}
            onClick={() => dismiss(toast)}
          />
        </Notice>
      ))}
    </div>
  );
}
