import { type Signal, signal } from '@preact/signals';
import { keep } from './keep';

const drafts: Signal<Record<string, object>> = signal(keep('forms', () => drafts.peek()));

/** What has been changed in a dialog's fields. It outlasts the dialog until it is discarded. */
export function useFormDraft<Fields extends object>(name: string) {
  const edits: Partial<Fields> = drafts.value[name] ?? {};

  function discard() {
    const { [name]: _gone, ...others } = drafts.peek();
    drafts.value = others;
  }

  function edit(change: Partial<Fields>) {
    drafts.value = { ...drafts.peek(), [name]: { ...drafts.peek()[name], ...change } };
  }

  /** A field's value and its setter, as `useState` gives them. */
  function field<Key extends keyof Fields>(key: Key, initial: Fields[Key]) {
    const set = (value: Fields[Key]) => edit({ ...edits, [key]: value });
    return [edits[key] ?? initial, set] as const;
  }

  return { edits, edit, field, discard, isEdited: name in drafts.value };
}
