import clsx from 'clsx';
import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import styles from './Badge.module.css';
import { type Tone, toned } from './tone';

export function Badge(props: { tone?: Tone; title?: string; children: ComponentChildren }) {
  return (
    <span class={clsx(styles.badge, toned(props.tone ?? 'neutral'))} title={props.title}>
      {props.children}
    </span>
  );
}

/** An icon that stands for a word. */
export function StatusIcon(props: { icon: LucideIcon; tone?: Tone; label: string }) {
  const look = clsx(styles.icon, toned(props.tone ?? 'neutral'));
  return (
    <span role="img" aria-label={props.label} title={props.label} class={look}>
      <props.icon aria-hidden />
    </span>
  );
}

/** It goes beside a word that says the same. */
export function Dot({ tone }: { tone: Tone }) {
  return <span class={clsx(styles.dot, toned(tone))} />;
}
