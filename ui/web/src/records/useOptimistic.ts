import { useState } from 'preact/hooks';
import { toastFailure } from '../kit/toast';
import type { Save } from './write';

/** A value that shows what was chosen while that is being saved, and goes back if it cannot be. */
export function useOptimistic<Value>(saved: Value, save: Save<Value>) {
  const [pending, setPending] = useState<{ value: Value }>();
  function choose(value: Value) {
    const chosen = { value };
    setPending(chosen);
    void save(value)
      .catch(toastFailure)
      .then(() => setPending((latest) => (latest === chosen ? undefined : latest)));
  }
  return [pending ? pending.value : saved, choose] as const;
}
