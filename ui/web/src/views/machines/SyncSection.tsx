import { Cable, Pause, Play, RadioTower, RefreshCw } from 'lucide-preact';
import type { Relay, Synced } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { pulse } from '../../api/session';
import { useAction } from '../../api/useAction';
import { Badge, StatusIcon } from '../../kit/Badge';
import { Button } from '../../kit/Button';
import { Card, CardRow } from '../../kit/Card';
import { Command } from '../../kit/Command';
import { counted } from '../../kit/format';
import { describeSync } from '../../kit/syncState';
import { Sentence, Text } from '../../kit/Text';
import { toast } from '../../kit/toast';
import { Section } from '../../kit/View';

const PATIENCE_MS = 30_000;

export function SyncSection() {
  const { data: status } = useLive('node.status', {});
  const syncNow = useAction('sync.now');
  const pause = useAction('sync.pause');
  if (!status || !pulse.value) return null;

  const { label, tone, meaning } = describeSync(pulse.value);
  const { paused, relays, peers } = status;
  const controls = pulse.value.state !== 'alone' && (
    <>
      <Button icon={paused ? Play : Pause} onClick={() => pause.mutate({ paused: !paused })}>
        {paused ? 'Resume' : 'Pause'}
      </Button>
      <Button
        icon={RefreshCw}
        disabled={paused || syncNow.isPending}
        onClick={() => syncNow.mutate({ timeout: PATIENCE_MS }, { onSuccess: report })}
      >
        Sync now
      </Button>
    </>
  );
  return (
    <Section title="Sync" actions={controls}>
      <Card>
        <CardRow icon={<StatusIcon icon={RefreshCw} tone={tone} label="State" />} title={label}>
          {meaning}
        </CardRow>
        {relays.map((relay) => (
          <RelayRow key={relay.url} {...relay} />
        ))}
        {relays.length === 0 && (
          <CardRow icon={<RadioTower aria-hidden class="muted" />} title="No relay">
            <p>A relay holds changes for machines that are off, and cannot read them.</p>
            <Command text="agents node relay add TICKET" />
          </CardRow>
        )}
        {peers.length > 0 && (
          <CardRow icon={<Cable aria-hidden class="muted" />} title="Connected directly">
            <Text>{peers.join(', ')}</Text>
          </CardRow>
        )}
      </Card>
    </Section>
  );
}

function RelayRow({ url, connected, unsynced, problem }: Relay) {
  const title = (
    <>
      <Text>{url}</Text>
      <Badge tone={connected ? 'good' : 'warn'}>{connected ? 'Connected' : 'Not connected'}</Badge>
    </>
  );
  return (
    <CardRow icon={<RadioTower aria-hidden class="muted" />} title={title}>
      <p>
        {unsynced
          ? `This relay has yet to confirm ${counted(unsynced, 'entry', 'entries')}.`
          : 'This relay has confirmed every entry.'}
      </p>
      {problem && (
        <p>
          <Sentence>{problem}</Sentence>
        </p>
      )}
    </CardRow>
  );
}

function report(synced: Synced) {
  if (synced.with.length > 0) toast(`Level with ${synced.with.join(', ')}`);
  for (const problem of synced.problems) toast(problem, 'warn');
}
