// The three ways for a job to go on. Each proposes an attempt, which then wants its own signature.

import type { ComponentChildren, ComponentProps } from 'preact';
import { useState } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import type { Errand } from '../../api/generated/requests';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { Field, TextArea } from '../../kit/Field';
import { Spinner } from '../../kit/Spinner';
import { useFormDraft } from '../../kit/useFormDraft';
import { nameOf } from './describe';
import { AUTO, MachineField } from './MachineField';
import { useProposing } from './useProposing';

interface Props {
  job: Job;
  onClose: () => void;
}

export function MoveDialog(props: Props) {
  const [to, setTo] = useState(AUTO);
  const { id, node } = props.job;
  return (
    <NextAttempt {...props} verb="Move" errand={{ kind: 'move', job: id, to }}>
      <p>It stops at a checkpoint now, and goes on with its work once you have signed.</p>
      <MachineField value={to} onValue={setTo} except={node} />
    </NextAttempt>
  );
}

export function ResumeDialog(props: Props) {
  const [node, setNode] = useState('');
  const errand = { kind: 'resume', job: props.job.id, node: node || null } as const;
  return (
    <NextAttempt {...props} verb="Resume" errand={errand}>
      <p>It goes on from its last checkpoint once you have signed.</p>
      <MachineField value={node} onValue={setNode} unset="The same, if it can be reached" />
    </NextAttempt>
  );
}

export function FollowUpDialog(props: Props) {
  const { id, status } = props.job;
  const draft = useFormDraft<{ text: string }>(`follow up ${id}`);
  const [text, setText] = draft.field('text', '');
  const hint = `${status === 'running' ? 'The job stops at a checkpoint now. ' : ''}The agent gets this once you have signed.`;
  return (
    <NextAttempt {...props} verb="Follow up" draft={draft} errand={{ kind: 'say', job: id, text }}>
      <Field label="What to tell the agent" hint={hint}>
        <TextArea required value={text} onValue={setText} />
      </Field>
    </NextAttempt>
  );
}

interface AttemptProps extends Props {
  verb: string;
  errand: Errand;
  draft?: ComponentProps<typeof Dialog>['draft'];
  children: ComponentChildren;
}

function NextAttempt({ job, verb, errand, draft, onClose, children }: AttemptProps) {
  const title = `${verb} ${nameOf(job)}`;
  const { isBusy, propose } = useProposing(title, () => {
    draft?.discard();
    onClose();
  });
  const submit = (
    <Button variant="primary" type="submit" disabled={isBusy}>
      {verb}
    </Button>
  );
  return (
    <Dialog
      title={title}
      draft={draft}
      onClose={onClose}
      onSubmit={() => propose(errand)}
      actions={submit}
    >
      {children}
      {isBusy && <Spinner label="Getting its checkpoint" />}
    </Dialog>
  );
}
