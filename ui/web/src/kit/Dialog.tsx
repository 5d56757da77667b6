import clsx from 'clsx';
import type { ComponentChildren } from 'preact';
import { Button } from './Button';
import styles from './Dialog.module.css';
import { Modal } from './Modal';
import { tamed, Text } from './Text';

interface Props {
  title: string;
  onClose: () => void;
  /** Called by a button of type `submit`, by Enter in an input, and by Ctrl-Enter anywhere. */
  onSubmit?: () => void;
  /** For a form whose draft outlasts it. Only the button drops that, and Escape does not. */
  draft?: { isEdited: boolean; discard: () => void };
  /** The buttons beside Cancel. */
  actions?: ComponentChildren;
  wide?: boolean;
  children: ComponentChildren;
}

/** A modal form, open for as long as it is rendered. */
export function Dialog({ title, onClose, onSubmit, draft, actions, wide, children }: Props) {
  function cancel() {
    draft?.discard();
    onClose();
  }

  return (
    <Modal label={tamed(title)} onClose={onClose} class={clsx(wide && styles.wide)}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit?.();
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          event.currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
        }}
      >
        <h2 class={styles.title}>
          <Text>{title}</Text>
        </h2>
        <div class={styles.body}>{children}</div>
        <div class={styles.actions}>
          <Button onClick={cancel}>
            {draft?.isEdited ? 'Discard' : actions ? 'Cancel' : 'Close'}
          </Button>
          {actions}
        </div>
      </form>
    </Modal>
  );
}
