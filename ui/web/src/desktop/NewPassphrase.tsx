import { KeyRound } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { Button } from '../kit/Button';
import { Notice } from '../kit/Notice';
import { useAnswer } from './prompt';
import { Secret } from './Secret';
import { Sheet } from './Sheet';

export function NewPassphrase() {
  const [passphrase, setPassphrase] = useState('');
  const [repeated, setRepeated] = useState('');
  const { send, busy, objection } = useAnswer();

  function submit() {
    send({ passphrase, repeated });
    setPassphrase('');
    setRepeated('');
  }

  const action = (
    <Button variant="primary" type="submit" disabled={busy || !passphrase || !repeated}>
      Continue
    </Button>
  );
  return (
    <Sheet
      icon={KeyRound}
      title="Choose a passphrase"
      dismissal="Cancel"
      action={action}
      onSubmit={submit}
    >
      <p class="muted">
        You type it to approve a job or to admit a machine. It is what keeps your agents from doing
        that themselves.
      </p>
      <Secret label="New passphrase" value={passphrase} onValue={setPassphrase} focused={!busy} />
      <Secret label="The same again" value={repeated} onValue={setRepeated} />
      {objection && <Notice tone="bad" {...objection} />}
    </Sheet>
  );
}
