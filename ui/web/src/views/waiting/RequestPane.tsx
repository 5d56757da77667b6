import { useState } from 'preact/hooks';
import type { Job, JobRequest } from '../../api/generated/replies';
import { perform } from '../../errands/perform';
import { allow, attemptName } from '../../errands/signing';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { Field, Input } from '../../kit/Field';
import { shortId } from '../../kit/format';
import { useShortcuts } from '../../kit/shortcuts';
import { Decision } from './Decision';

interface Props {
  job: Job;
  request: JobRequest;
  onClose: () => void;
}

export function RequestPane({ job, request, onClose }: Props) {
  const [isDenying, setDenying] = useState(false);
  const allowOnce = () => void allow(job, request.id, false);
  useShortcuts([
    { keys: 'a', does: 'Allow the request once', run: allowOnce },
    { keys: 'd', does: 'Deny the request', run: () => setDenying(true) },
  ]);
  return (
    <>
      <Decision
        label={`Request by job ${shortId(job.id)}`}
        job={job}
        request={request.id}
        onClose={onClose}
      >
        <Button onClick={() => setDenying(true)}>Deny…</Button>
        <Button onClick={() => void allow(job, request.id, true)}>Allow for the job…</Button>
        <Button variant="primary" onClick={allowOnce}>
          Allow once…
        </Button>
      </Decision>
      {isDenying && <DenyDialog job={job} request={request} onClose={() => setDenying(false)} />}
    </>
  );
}

function DenyDialog({ job, request, onClose }: Props) {
  const [reason, setReason] = useState('');
  const title = 'Deny the request';
  function deny() {
    onClose();
    void perform({ kind: 'deny', job: attemptName(job), request: request.id, reason }, { title });
  }
  const submit = (
    <Button variant="danger" type="submit">
      Deny
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={deny} actions={submit}>
      <Field label="Reason" hint="Optional. The agent is told it, and the job goes on.">
        <Input value={reason} onValue={setReason} />
      </Field>
    </Dialog>
  );
}
