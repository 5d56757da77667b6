import type { ComponentChildren } from 'preact';
import type { Option } from '../kit/Field';
import styles from './Inline.module.css';
import { Property } from './Properties';
import { useOptimistic } from './useOptimistic';
import type { Save } from './write';

interface Props<Value> {
  label: string;
  value: Value;
  options: readonly Option<Value>[];
  /** What stands before the chosen option. */
  mark?: (value: Value) => ComponentChildren;
  onSave: Save<Value>;
}

/** A property with one of a few values, saved as soon as it is chosen. */
export function InlineChoice<Value extends string>(props: Props<Value>) {
  const [value, choose] = useOptimistic(props.value, props.onSave);
  return (
    <Property name={props.label}>
      <span class={styles.choice}>
        {props.mark && <span aria-hidden>{props.mark(value)}</span>}
        <select
          aria-label={props.label}
          value={value}
          data-unset={value === 'none' || undefined}
          class={styles.inline}
          onChange={(event) => choose(event.currentTarget.value as Value)}
        >
          {props.options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      </span>
    </Property>
  );
}
