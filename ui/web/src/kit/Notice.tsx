import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import styles from './Notice.module.css';
import { Sentence } from './Text';
import { type Tone, toned } from './tone';

const ICONS = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

interface Props {
  tone: Tone;
  message: string;
  /** The next step. */
  hint?: string | null;
  /** Buttons. */
  children?: ComponentChildren;
  class?: string;
}

export function Notice({ tone, message, hint, children, class: className }: Props) {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === 'bad' ? 'alert' : 'status'}
      class={clsx(styles.notice, toned(tone), className)}
    >
      <Icon aria-hidden />
      <div class={styles.words}>
        <p>
          <Sentence>{message}</Sentence>
        </p>
        {hint && (
          <p class="muted">
            <Sentence>{hint}</Sentence>
          </p>
        )}
      </div>
      {children}
    </div>
  );
}
