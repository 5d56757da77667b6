import type { Job } from '../../api/generated/replies';
import { perform } from '../../errands/perform';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { Text } from '../../kit/Text';
import { nameOf } from './describe';

export function StopDialog({ job, onClose }: { job: Job; onClose: () => void }) {
  const title = `Stop ${nameOf(job)}`;
  function stop() {
    onClose();
    void perform({ kind: 'cancel', job: job.id }, { title });
  }
  const submit = (
    <Button variant="danger" type="submit">
      Stop the job
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={stop} actions={submit}>
      <p>
        It ends on <Text>{job.node}</Text>, and its work so far is saved. Resuming it takes another
        signature.
      </p>
    </Dialog>
  );
}
