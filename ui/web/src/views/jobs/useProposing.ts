import { useState } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import type { Errand } from '../../api/generated/requests';
import { perform } from '../../errands/perform';
import { approve } from '../../errands/signing';

/** Runs an errand that proposes an attempt, and goes straight on to its approval. */
export function useProposing(title: string, onProposed: (attempt: Job) => void) {
  const [isBusy, setBusy] = useState(false);

  async function run(errand: Errand) {
    setBusy(true);
    const attempt = (await perform<Job>(errand, { title }))?.value;
    setBusy(false);
    if (!attempt) return;
    onProposed(attempt);
    await approve(attempt);
  }

  return { isBusy, propose: (errand: Errand) => void (isBusy || run(errand)) };
}
