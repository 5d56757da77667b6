import { call } from '../../../api/client';
import type { Claim as Hold, Task } from '../../../api/generated/replies';
import { refresh } from '../../../api/queries';
import { useAction } from '../../../api/useAction';
import { Button } from '../../../kit/Button';
import { Text } from '../../../kit/Text';
import { Time } from '../../../kit/Time';
import { AddLine } from '../../../records/AddLine';
import { Property } from '../../../records/Properties';
import { isOpen } from '../words';
import styles from './Pane.module.css';

/** Who holds the task, or a field to take it by. */
export function Claim({ task: { id, claim, status } }: { task: Task }) {
  if (!claim && !isOpen(status)) return null;
  return (
    <Property name="Claim" wide>
      {claim ? (
        <Held id={id} claim={claim} />
      ) : (
        <AddLine
          label="Claim for an hour as"
          onAdd={(by) => call('task.claim', { id, by }).finally(refresh)}
        />
      )}
    </Property>
  );
}

/** A person may end anyone's claim. */
function Held({ id, claim: { by, machine, until } }: { id: string; claim: Hold }) {
  const release = useAction('task.release');
  return (
    <div class={styles.claim}>
      <span>
        <Text>{by}</Text>{' '}
        <span class="muted">
          on <Text>{machine}</Text>, ends <Time at={until} />
        </span>
      </span>
      <Button variant="ghost" onClick={() => release.mutate({ id, by, force: true })}>
        Release
      </Button>
    </div>
  );
}
