import { BookOpen } from 'lucide-preact';
import type { Mention } from '../api/generated/replies';
import { StatusMark } from '../kit/StatusMark';
import { Text } from '../kit/Text';
import { hrefOf } from '../routes';
import { Item } from './Items';
import styles from './Items.module.css';

/** Another record, as an item that leads to it. */
export function MentionItem(props: {
  mention: Mention;
  /** How it stands to this one. */
  relation?: string;
  onRemove?: () => Promise<unknown>;
}) {
  const { kind, id, title, status } = props.mention;
  const isRetired = kind === 'knowledge' && status !== 'active';
  return (
    <Item name={title} aside={isRetired && status} onRemove={props.onRemove}>
      {props.relation && <span class={styles.relation}>{props.relation}</span>}
      <MentionMark {...props.mention} />
      <a href={hrefOf(kind, id)} class="truncate">
        <Text>{title}</Text>
      </a>
    </Item>
  );
}

export function MentionMark({ kind, status }: Pick<Mention, 'kind' | 'status'>) {
  return kind === 'task' ? <StatusMark status={status} /> : <BookOpen aria-hidden class="muted" />;
}
