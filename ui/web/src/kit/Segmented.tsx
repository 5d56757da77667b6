import { useId } from 'preact/hooks';
import type { Option } from './Field';
import styles from './Segmented.module.css';

interface Props<Value> {
  label: string;
  options: readonly Option<Value>[];
  value: Value;
  onValue: (value: Value) => void;
}

/** One of a few, side by side. They are radio buttons, so the arrow keys work. */
export function Segmented<Value extends string>({ label, options, value, onValue }: Props<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} class={styles.group}>
      {options.map((option) => (
        <label key={option.value} class={styles.segment}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onValue(option.value)}
          />
          {option.label}
        </label>
      ))}
    </div>
  );
}
