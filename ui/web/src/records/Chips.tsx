import clsx from 'clsx';
import { X } from 'lucide-preact';
import { tamed, Text } from '../kit/Text';
import { toastFailure } from '../kit/toast';
import { AddLine } from './AddLine';
import styles from './Chips.module.css';
import type { Save } from './write';

const MOST_IN_A_ROW = 2;

/** Labels, tags or paths, to add to and to take from. */
export function Chips(props: { noun: string; values: string[]; onAdd: Save; onRemove: Save }) {
  return (
    <div class={styles.chips}>
      {props.values.map((value) => (
        <span key={value} class={styles.chip}>
          <Text class="truncate">{value}</Text>
          <button
            type="button"
            aria-label={`Remove the ${props.noun} ${tamed(value)}`}
            onClick={() => void props.onRemove(value).catch(toastFailure)}
          >
            <X aria-hidden />
          </button>
        </span>
      ))}
      <AddLine label={`Add a ${props.noun}`} onAdd={props.onAdd} />
    </div>
  );
}

/** The first few, for a row of a list. */
export function FewChips({ values, class: className }: { values: string[]; class?: string }) {
  if (!values.length) return null;
  const more = values.length - MOST_IN_A_ROW;
  return (
    <span class={clsx(styles.few, className)}>
      {values.slice(0, MOST_IN_A_ROW).map((value) => (
        <span key={value} class={styles.chip}>
          <Text class="truncate">{value}</Text>
        </span>
      ))}
      {more > 0 && `+${more}`}
    </span>
  );
}
