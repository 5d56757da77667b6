import clsx from 'clsx';
import { useMemo } from 'preact/hooks';
import { tamed } from '../../../kit/Text';
import { spansOf } from './ansi';
import styles from './AnsiText.module.css';

/** What a program printed, in the page's own colours. */
export function AnsiText({ text }: { text: string }) {
  return useMemo(
    () => (
      <pre class={styles.text}>
        {spansOf(text).map(({ text, looks }, index) => (
          <span key={index} class={clsx(looks.map((look) => styles[look]))}>
            {tamed(text)}
          </span>
        ))}
      </pre>
    ),
    [text],
  );
}
