import { Server, ServerOff } from 'lucide-preact';
import type { Machine, Presence } from '../../api/generated/replies';
import { Badge, Dot } from '../../kit/Badge';
import { Button } from '../../kit/Button';
import { CardRow } from '../../kit/Card';
import { shortId } from '../../kit/format';
import { Sentence, Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import styles from './MachineRow.module.css';
import { revoke } from './roster';

export function MachineRow({
  machine,
  presence,
}: {
  machine: Machine;
  presence?: Presence | null;
}) {
  const Icon = machine.revoked ? ServerOff : Server;
  const isUp = !machine.revoked && (machine.this || machine.online);
  const title = (
    <>
      <Text>{machine.name}</Text>
      <code class={styles.key} title={machine.node}>
        {shortId(machine.node)}
      </code>
      {machine.this && <Badge>This machine</Badge>}
      {machine.approver && <Badge tone="accent">Approves</Badge>}
    </>
  );
  const aside = !machine.this && !machine.revoked && (
    <Button variant="ghost" onClick={() => void revoke(machine)}>
      Revoke…
    </Button>
  );
  return (
    <CardRow icon={<Icon aria-hidden class="muted" />} title={title} aside={aside}>
      <div class={styles.facts}>
        <span>
          <Dot tone={isUp ? 'good' : 'neutral'} />
          {isUp ? 'Online' : machine.revoked ? 'Cut off' : 'Offline'}
        </span>
        {!isUp && machine.last_seen !== null && (
          <span>
            Last seen <Time at={machine.last_seen} />
          </span>
        )}
        {isUp && presence && <Placement {...presence} />}
      </div>
      {isUp && presence?.sandbox_problem && (
        <p class={styles.problem}>
          <Sentence>{presence.sandbox_problem}</Sentence>
        </p>
      )}
    </CardRow>
  );
}

function Placement({ load, running, slots, queued, attended, providers }: Presence) {
  const installed = providers.filter(({ program }) => program !== null);
  return (
    <>
      <span title="The last minute's load average, for each core">
        Load {Math.round(load * 100)}%
      </span>
      <span>
        {running} of {slots} slots in use{queued > 0 && `, ${queued} queued`}
      </span>
      {attended && <span>Someone is typing there</span>}
      <span>
        {installed.length === 0 && 'No agent installed'}
        {installed.map(({ name, problem, logged_in }) => (
          <Badge key={name} tone={problem ? 'warn' : 'good'} title={problem ?? 'Ready'}>
            <Text>{name}</Text>
            {problem && (logged_in ? ': not ready' : ': logged out')}
          </Badge>
        ))}
      </span>
    </>
  );
}
