import clsx from 'clsx';
import { ArrowLeft, X } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { IconButton } from './Button';
import { formatCount } from './format';
import { useShortcuts } from './shortcuts';
import styles from './View.module.css';

interface Children {
  children?: ComponentChildren;
}

/** A view, or the list side of one: a header, and below it whatever fills the rest. */
export function View(
  props: Children & { title: string; count?: number; actions?: ComponentChildren },
) {
  return (
    <div class={styles.column}>
      <header class={styles.header}>
        <h1>{props.title}</h1>
        {!!props.count && <span class="muted">{formatCount(props.count)}</span>}
        <div class={styles.actions}>{props.actions}</div>
      </header>
      {props.children}
    </div>
  );
}

/** Filters, below a header. */
export function Toolbar({ children }: Children) {
  return <div class={styles.toolbar}>{children}</div>;
}

/** Scrolls, and keeps its content to a width that can be read. */
export function Page({ children }: Children) {
  return (
    <div class={styles.scroller} tabIndex={0}>
      <div class={styles.page}>{children}</div>
    </div>
  );
}

export function Section(props: Children & { title: string; actions?: ComponentChildren }) {
  return (
    <section class={styles.section} aria-label={props.title}>
      <div class={styles.heading}>
        <h2>{props.title}</h2>
        <div class={styles.actions}>{props.actions}</div>
      </div>
      {props.children}
    </section>
  );
}

/** A list, and beside it a {@link Pane} if there is one. A narrow screen shows only that. */
export function Split(props: Children & { detail?: ComponentChildren; wideDetail?: boolean }) {
  return (
    <div class={clsx(styles.split, props.wideDetail && styles.wideDetail)}>
      <div class={styles.list}>{props.children}</div>
      {props.detail && <div class={styles.detail}>{props.detail}</div>}
    </div>
  );
}

interface PaneProps extends Children {
  label: string;
  /** What the header shows, if not the label. */
  heading?: ComponentChildren;
  actions?: ComponentChildren;
  onClose: () => void;
}

/** The detail of a {@link Split}. Escape closes it. */
export function Pane({ label, heading, actions, onClose, children }: PaneProps) {
  useShortcuts([{ keys: 'Escape', does: 'Close the detail', run: onClose }]);
  return (
    <section class={styles.column} aria-label={label}>
      <div class={styles.header}>
        <IconButton icon={ArrowLeft} label="Back" class={styles.back} onClick={onClose} />
        <div class={styles.paneTitle}>{heading ?? label}</div>
        <div class={styles.actions}>
          {actions}
          <IconButton icon={X} label="Close" class={styles.close} onClick={onClose} />
        </div>
      </div>
      {children}
    </section>
  );
}
