import { Failed } from '../api/client';
import { Notice } from '../kit/Notice';

/** Why something was not saved, beside where it was typed. */
export function Refusal({ error, class: className }: { error?: Error | null; class?: string }) {
  if (!error) return null;
  const hint = error instanceof Failed ? error.hint : null;
  return <Notice tone="bad" message={error.message} hint={hint} class={className} />;
}
