import { ArrowRightLeft, CircleStop, MessageSquarePlus, Play } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import { perform } from '../../errands/perform';
import { approve, attemptName } from '../../errands/signing';
import { Button } from '../../kit/Button';
import { useShortcuts } from '../../kit/shortcuts';
import { WideWords } from '../../kit/WideWords';
import { isReachable, nameOf } from './describe';
import { FollowUpDialog, MoveDialog, ResumeDialog } from './NextAttempt';
import { StopDialog } from './StopDialog';

const DIALOGS = {
  say: { label: 'Follow up', key: 'f', icon: MessageSquarePlus, Dialog: FollowUpDialog },
  resume: { label: 'Resume', key: 'r', icon: Play, Dialog: ResumeDialog },
  move: { label: 'Move', key: 'm', icon: ArrowRightLeft, Dialog: MoveDialog },
  stop: { label: 'Stop', key: 's', icon: CircleStop, Dialog: StopDialog },
};

/** What can be done with a job as it stands. */
export function Actions({ job }: { job: Job }) {
  const [open, setOpen] = useState<(typeof DIALOGS)[keyof typeof DIALOGS]>();
  const offered = dialogsFor(job).map((name) => DIALOGS[name]);
  const unsigned = job.status === 'proposed' ? job : job.pending;
  useShortcuts([
    ...offered.map((it) => ({ keys: it.key, does: `${it.label} the job`, run: () => setOpen(it) })),
    ...(unsigned
      ? [{ keys: 'a', does: 'Approve the job', run: () => void approve(unsigned) }]
      : []),
  ]);

  const decline = () =>
    perform({ kind: 'decline', job: attemptName(job) }, { title: `Decline ${nameOf(job)}` });
  return (
    <>
      {offered.map((it) => (
        <Button key={it.key} icon={it.icon} onClick={() => setOpen(it)}>
          <WideWords>{it.label}</WideWords>
        </Button>
      ))}
      {job.status === 'proposed' && (
        <>
          <Button onClick={() => void decline()}>Decline</Button>
          <Button variant="primary" onClick={() => void approve(job)}>
            Approve…
          </Button>
        </>
      )}
      {open && <open.Dialog job={job} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function dialogsFor(job: Job): (keyof typeof DIALOGS)[] {
  const say = job.action.agent ? (['say'] as const) : [];
  switch (job.status) {
    case 'proposed':
    case 'declined':
      return [];
    case 'approved':
      return ['move', 'stop'];
    case 'running':
      return isReachable(job) ? [...say, 'move', 'stop'] : ['resume', 'stop'];
    case 'done':
      return [...say];
    case 'failed':
    case 'interrupted':
    case 'cancelled':
    case 'expired':
    case 'refused':
      return job.pending ? [] : [...say, 'resume'];
  }
}
