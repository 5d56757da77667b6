import clsx from 'clsx';
import { ChevronDown } from 'lucide-preact';
import type { ComponentChildren, ComponentProps } from 'preact';
import styles from './Field.module.css';

interface Controlled<Value> {
  value: Value;
  onValue: (value: Value) => void;
  class?: string;
}

type Props<Tag extends 'input' | 'textarea' | 'select', Value = string> = Controlled<Value> &
  Without<ComponentProps<Tag>, keyof Controlled<Value>>;

/** An element's attributes are a union, by its role, which `Omit` alone would flatten. */
type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

export interface Option<Value> {
  value: Value;
  label: string;
}

/** Names the control inside it. */
export function Field(props: {
  label: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class={styles.field}>
      <label class={styles.field}>
        <span class={styles.label}>{props.label}</span>
        {props.children}
      </label>
      {props.hint && <p class={styles.hint}>{props.hint}</p>}
    </div>
  );
}

export function Input({ onValue, ...rest }: Props<'input'>) {
  return (
    <input
      autocomplete="off"
      {...rest}
      class={clsx(styles.control, rest.class)}
      onInput={(event) => onValue(event.currentTarget.value)}
    />
  );
}

export function TextArea({ onValue, ...rest }: Props<'textarea'>) {
  return (
    <textarea
      rows={4}
      {...rest}
      class={clsx(styles.control, styles.area, rest.class)}
      onInput={(event) => onValue(event.currentTarget.value)}
    />
  );
}

export function Select<Value extends string>({
  options,
  onValue,
  class: className,
  ...rest
}: Props<'select', Value> & { options: readonly Option<Value>[] }) {
  return (
    <span class={clsx(styles.select, className)}>
      <select
        {...rest}
        class={styles.control}
        onChange={(event) => onValue(event.currentTarget.value as Value)}
      >
        {options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown aria-hidden />
    </span>
  );
}

export function Checkbox(props: Controlled<boolean> & { children: ComponentChildren }) {
  return (
    <label class={clsx(styles.checkbox, props.class)}>
      <input
        type="checkbox"
        checked={props.value}
        onChange={(event) => props.onValue(event.currentTarget.checked)}
      />
      {props.children}
    </label>
  );
}
