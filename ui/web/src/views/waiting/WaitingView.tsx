import { GitMerge, Inbox, ShieldQuestion, Signature } from 'lucide-preact';
import { Badge, StatusIcon } from '../../kit/Badge';
import { LinkButton } from '../../kit/Button';
import { Empty, Unread } from '../../kit/Empty';
import { Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import { Split, View } from '../../kit/View';
import { VirtualList } from '../../kit/VirtualList';
import { navigate, type ViewProps } from '../../routes';
import { ConflictPane } from './ConflictPane';
import { type Item, useItems } from './items';
import { ProposalPane } from './ProposalPane';
import { RequestPane } from './RequestPane';
import styles from './Waiting.module.css';

const ICONS = { proposal: Signature, request: ShieldQuestion, conflict: GitMerge };
const TONES = { proposal: 'accent', request: 'warn', conflict: 'neutral' } as const;

export function WaitingView({ id }: ViewProps) {
  const { items, error } = useItems();
  const open = items?.find((item) => item.id === id);
  return (
    <Split wideDetail detail={open && <Detail key={open.id} item={open} />}>
      <View title="Waiting" count={items?.length}>
        {!items ? (
          <Unread error={error} />
        ) : items.length === 0 ? (
          <Empty
            icon={Inbox}
            title="Nothing is waiting for you"
            action={<LinkButton href="#/jobs/new">Propose a job</LinkButton>}
          >
            Jobs that need your signature, what running agents ask permission for, and conflicting
            edits all gather here.
          </Empty>
        ) : (
          <VirtualList
            label="Waiting"
            rowHeight={56}
            count={items.length}
            rowAt={(index) => items[index]}
            isSelected={(item) => item === open}
            onOpen={(item) => navigate(`/waiting/${encodeURIComponent(item.id)}`)}
          >
            {(item) => <Summary item={item} />}
          </VirtualList>
        )}
      </View>
    </Split>
  );
}

function Detail({ item }: { item: Item }) {
  const close = () => navigate('/waiting');
  switch (item.type) {
    case 'proposal':
      return <ProposalPane job={item.job} onClose={close} />;
    case 'request':
      return <RequestPane job={item.job} request={item.request} onClose={close} />;
    case 'conflict':
      return <ConflictPane dispute={item.dispute} onClose={close} />;
  }
}

function Summary({ item }: { item: Item }) {
  return (
    <>
      <StatusIcon icon={ICONS[item.type]} tone={TONES[item.type]} label={item.type} />
      <div class={styles.summary}>
        <Text class={`truncate ${styles.title}`}>{item.title}</Text>
        <Text class="truncate muted">{explain(item)}</Text>
      </div>
      {item.type !== 'conflict' && (
        <>
          {item.job.sandbox === 'waived' && <Badge tone="bad">No sandbox</Badge>}
          <Time
            class={styles.time}
            at={item.type === 'request' ? item.request.asked_at : item.job.proposed_at}
          />
        </>
      )}
    </>
  );
}

function explain(item: Item) {
  if (item.type === 'conflict') return `Conflict in ${item.dispute.field.replaceAll('_', ' ')}`;
  const { action, node, repository } = item.job;
  if (item.type === 'request') return `A job on ${node} asks for permission`;
  const actor = action.agent ? `Job for ${action.agent.provider}` : 'Command';
  return `${actor} on ${node}${repository ? `, in ${repository}` : ''}`;
}
