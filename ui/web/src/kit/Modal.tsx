import { signal } from '@preact/signals';
import clsx from 'clsx';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import styles from './Modal.module.css';
import { Toasts } from './Toasts';

/** The open ones, the topmost last. All that is outside it is inert, so it shows the toasts. */
export const modals = signal<object[]>([]);

interface Props {
  label: string;
  onClose: () => void;
  /** Closes on a click outside, which suits only what holds no work. */
  fleeting?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A bare modal window, open for as long as it is rendered. */
export function Modal({ label, onClose, fleeting, class: className, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    modals.value = [...modals.value, ref];
    return () => {
      modals.value = modals.value.filter((other) => other !== ref);
      // Closing gives the focus back, which removing does not.
      dialog?.close();
    };
  }, []);

  return (
    <dialog
      ref={ref}
      aria-label={label}
      class={clsx(styles.modal, className)}
      onClose={() => ref.current && onClose()}
      onClick={(event) => fleeting && event.target === ref.current && onClose()}
    >
      {children}
      {modals.value.at(-1) === ref && <Toasts />}
    </dialog>
  );
}
