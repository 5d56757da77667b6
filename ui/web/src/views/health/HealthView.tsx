import type { NodeStatus } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Unread } from '../../kit/Empty';
import { Fact, Facts } from '../../kit/Facts';
import { counted, formatCount } from '../../kit/format';
import { Notice } from '../../kit/Notice';
import { Text } from '../../kit/Text';
import { Page, Section, View } from '../../kit/View';
import { Checks } from './Checks';
import { troublesIn } from './troubles';

export function HealthView() {
  const { data: status, error } = useLive('node.status', {});
  return (
    <View title="Health">
      {status ? (
        <Page>
          <Troubles {...status} />
          <Checks />
          <Identity {...status} />
        </Page>
      ) : (
        <Unread error={error} />
      )}
    </View>
  );
}

function Troubles(status: NodeStatus) {
  const troubles = troublesIn(status);
  return (
    <Section title="Right now">
      {troubles.length === 0 && <Notice tone="good" message="The daemon reports no trouble." />}
      {troubles.map((trouble) => (
        <Notice key={trouble.message} {...trouble} />
      ))}
    </Section>
  );
}

function Identity({
  name,
  node,
  space,
  digest,
  entries,
  unsynced,
  unsynced_blobs,
  pid,
}: NodeStatus) {
  return (
    <Section title="This machine">
      <Facts>
        <Fact name="Name">
          <Text>{name}</Text>
        </Fact>
        <Fact name="Entries">{formatCount(entries)}</Fact>
        <Fact name="Unsynced">
          {counted(unsynced, 'entry', 'entries')} and {counted(unsynced_blobs, 'blob')}
        </Fact>
        <Fact name="Key">
          <code>{node}</code>
        </Fact>
        <Fact name="Space">
          <code>{space}</code>
        </Fact>
        <Fact name="Digest">
          <code>{digest}</code>
          <p class="muted">Machines that have merged to the same view have the same digest.</p>
        </Fact>
        <Fact name="Daemon">Process {pid}</Fact>
      </Facts>
    </Section>
  );
}
