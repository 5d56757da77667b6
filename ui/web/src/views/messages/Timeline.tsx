import { MessageSquare } from 'lucide-preact';
import { useCallback, useState } from 'preact/hooks';
import type { Identity, Message, MessageWindow } from '../../api/generated/replies';
import { Empty } from '../../kit/Empty';
import { ToLatest } from '../../kit/Following';
import { VirtualList } from '../../kit/VirtualList';
import { MessageItem } from './MessageItem';
import styles from './Timeline.module.css';
import { useTimeline } from './useTimeline';

const USUAL_HEIGHT = 60;

interface Props {
  team: string;
  newest: MessageWindow;
  me?: Identity;
  opened?: string;
  onOpen: (message: Message) => void;
  onToEnd: () => void;
}

export function Timeline({ team, newest, me, opened, onOpen, onToEnd }: Props) {
  const [range, setRange] = useState<{ first: number; last: number }>();
  const onRange = useCallback(
    // Until the list knows its height it has no rows, and would have the oldest page read.
    (first: number, last: number) => setRange(last > first ? { first, last } : undefined),
    [],
  );
  const messageAt = useTimeline(team, newest, range);

  if (newest.total === 0) {
    return (
      <Empty icon={MessageSquare} title="No messages yet" command='agents msg send --to all "TEXT"'>
        What members write shows here at once. A message for a machine that is off waits for it.
      </Empty>
    );
  }
  return (
    <div class={styles.timeline}>
      <VirtualList
        label="Timeline"
        fromEnd
        measured
        rowHeight={USUAL_HEIGHT}
        rowClass={styles.row}
        count={newest.total}
        rowAt={messageAt}
        onRange={onRange}
        onOpen={onOpen}
        isSelected={({ id }) => id === opened}
      >
        {(message) => <MessageItem key={message.id} message={message} me={me} onReply={onOpen} />}
      </VirtualList>
      {range && range.last < newest.total - 1 && <ToLatest onClick={onToEnd} />}
    </div>
  );
}
