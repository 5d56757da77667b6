import type { TargetedKeyboardEvent } from 'preact';
import { FailureNotice } from '../kit/FailureNotice';
import { useDraft } from './drafts';
import styles from './Inline.module.css';
import type { Save } from './write';

/** A field that adds its text to a list on Enter, and is at once free for the next. */
export function AddLine(props: { label: string; placeholder?: string; onAdd: Save }) {
  const { draft, current, set, type, discard } = useDraft(props.label);

  async function add(text: string) {
    discard();
    try {
      await props.onAdd(text);
    } catch (error) {
      set({ text: `${text} ${current()?.text ?? ''}`.trim(), error: error as Error });
    }
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLInputElement>) {
    const text = current()?.text.trim();
    if (event.isComposing) return;
    if (event.key === 'Enter' && text) void add(text);
    if (event.key === 'Escape') event.currentTarget.blur();
  }

  return (
    <div class={styles.adder}>
      <input
        aria-label={props.label}
        aria-invalid={!!draft?.error}
        placeholder={props.placeholder ?? `${props.label}…`}
        autocomplete="off"
        enterkeyhint="done"
        dir="auto"
        value={draft?.text ?? ''}
        class={styles.inline}
        onInput={({ currentTarget: { value } }) => (value ? type(value) : discard())}
        onKeyDown={onKeyDown}
      />
      <FailureNotice error={draft?.error} class={styles.refusal} />
    </div>
  );
}
