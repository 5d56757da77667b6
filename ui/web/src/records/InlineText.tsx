import type { TargetedEvent, TargetedKeyboardEvent } from 'preact';
import { useState } from 'preact/hooks';
import { FailureNotice } from '../kit/FailureNotice';
import { tamed } from '../kit/Text';
import { useDraft } from './drafts';
import styles from './Inline.module.css';
import { Property } from './Properties';
import type { Save } from './write';

type Control = HTMLInputElement | HTMLTextAreaElement;

interface Props {
  label: string;
  value: string | null;
  onSave: Save;
}

/** A property that is edited where it stands. Enter or leaving saves it, and Escape takes it back. */
export function InlineText(props: Props & { example?: string; wide?: boolean }) {
  const { control, error } = useInlineEdit(props);
  const [hasFocus, setFocus] = useState(false);
  return (
    <Property name={props.label} wide={props.wide}>
      <input
        {...control}
        placeholder={(hasFocus && props.example) || 'None'}
        autocomplete="off"
        class={styles.inline}
        onFocusIn={() => setFocus(true)}
        onFocusOut={() => setFocus(false)}
      />
      <FailureNotice error={error} class={styles.refusal} />
    </Property>
  );
}

/** The same for a title, which wraps. */
export function InlineTitle(props: Omit<Props, 'label'>) {
  const { control, error } = useInlineEdit({ ...props, label: 'Title' });
  return (
    <div>
      <h2 class={styles.title} data-text={control.value}>
        <textarea {...control} rows={1} class={styles.inline} />
      </h2>
      <FailureNotice error={error} class={styles.refusal} />
    </div>
  );
}

function useInlineEdit({ label, value, onSave }: Props) {
  const { draft, current, type, discard, submit } = useDraft(label);
  const saved = tamed(value ?? '');

  function save(field: Control) {
    // A save that is on its way is about to replace what is stored.
    if (current()?.text === saved && !current()?.saving) discard();
    else void submit(({ text }) => onSave(text.trim()), field);
  }

  const control = {
    'aria-label': label,
    'aria-invalid': !!draft?.error,
    dir: 'auto' as const,
    value: draft?.text ?? saved,
    onInput: (event: TargetedEvent<Control>) =>
      type(event.currentTarget.value.replaceAll('\n', ' ')),
    onBlur: (event: TargetedEvent<Control>) => {
      // Switching to another window is not leaving the field.
      if (document.hasFocus() && !current()?.error) save(event.currentTarget);
    },
    onKeyDown: (event: TargetedKeyboardEvent<Control>) => {
      if (event.isComposing) return;
      if (event.key === 'Enter') save(event.currentTarget);
      else if (event.key === 'Escape' && current()) discard();
      else if (event.key === 'Escape') event.currentTarget.blur();
      else return;
      event.preventDefault();
    },
  };
  return { control, error: draft?.error };
}
