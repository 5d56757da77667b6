import { useState } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import { perform } from '../../errands/perform';
import { approve, attemptName } from '../../errands/signing';
import { Button } from '../../kit/Button';
import { shortId } from '../../kit/format';
import { useShortcuts } from '../../kit/shortcuts';
import { toast } from '../../kit/toast';
import { Decision } from './Decision';

export function ProposalPane({ job, onClose }: { job: Job; onClose: () => void }) {
  const [isDeclining, setDeclining] = useState(false);
  const name = `job ${shortId(job.id)}`;
  useShortcuts([{ keys: 'a', does: 'Approve the job', run: () => void approve(job) }]);

  async function decline() {
    setDeclining(true);
    const errand = { kind: 'decline', job: attemptName(job) } as const;
    if (await perform(errand, { title: `Decline ${name}` })) toast(`Declined ${name}`);
    setDeclining(false);
  }

  return (
    <Decision label={`Proposed ${name}`} job={job} onClose={onClose}>
      <Button disabled={isDeclining} onClick={() => void decline()}>
        Decline
      </Button>
      <Button variant="primary" onClick={() => void approve(job)}>
        Approve…
      </Button>
    </Decision>
  );
}
