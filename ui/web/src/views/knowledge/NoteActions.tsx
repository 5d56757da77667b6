import { Archive, ArchiveRestore, Signature } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { call } from '../../api/client';
import type { Knowledge } from '../../api/generated/replies';
import { useAction } from '../../api/useAction';
import { perform } from '../../errands/perform';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { Field, Input } from '../../kit/Field';
import { shortId } from '../../kit/format';

export function NoteActions({ note: { id, status, confirmed } }: { note: Knowledge }) {
  const [isDeprecating, setDeprecating] = useState(false);
  const retire = useAction('knowledge.retire');
  if (status !== 'active') {
    return (
      <Button icon={ArchiveRestore} onClick={() => retire.mutate({ ids: [id], status: 'active' })}>
        Restore
      </Button>
    );
  }
  return (
    <>
      <Button variant="ghost" icon={Archive} onClick={() => setDeprecating(true)}>
        Deprecate
      </Button>
      {!confirmed && (
        <Button icon={Signature} onClick={() => void confirm(id)}>
          Confirm
        </Button>
      )}
      {isDeprecating && <Deprecate id={id} onClose={() => setDeprecating(false)} />}
    </>
  );
}

function confirm(id: string) {
  const until = async () => (await call('knowledge.show', { id })).confirmed;
  return perform({ kind: 'confirm', note: id }, { title: `Confirm note ${shortId(id)}`, until });
}

function Deprecate({ id, onClose }: { id: string; onClose: () => void }) {
  const [reason, setReason] = useState('');
  const retire = useAction('knowledge.retire');
  const submit = () =>
    void retire
      .mutateAsync({ ids: [id], status: 'deprecated', reason: reason.trim() || null })
      // The action has shown the failure.
      .then(onClose, () => undefined);
  const actions = (
    <Button variant="primary" type="submit">
      Deprecate
    </Button>
  );
  return (
    <Dialog title="Deprecate this note" onClose={onClose} onSubmit={submit} actions={actions}>
      <p class="muted">No agent will be told it. It keeps its text, and you can restore it.</p>
      <Field label="Why it no longer holds">
        <Input placeholder="Optional" value={reason} onValue={setReason} />
      </Field>
    </Dialog>
  );
}
