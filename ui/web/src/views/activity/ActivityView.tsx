import {
  Activity,
  BookOpen,
  CheckCheck,
  CircleHelp,
  Eraser,
  Folder,
  KeyRound,
  ListTodo,
  type LucideIcon,
  MessageSquare,
  Server,
  SquareTerminal,
  Users,
} from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { LogLine } from '../../api/generated/replies';
import { StatusIcon } from '../../kit/Badge';
import { Empty } from '../../kit/Empty';
import { capitalized, shortId } from '../../kit/format';
import { Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import { UnsyncedMark } from '../../kit/Unsynced';
import { View } from '../../kit/View';
import { WindowList } from '../../kit/WindowList';
import { navigate, openRecord } from '../../routes';
import styles from './ActivityView.module.css';

const ICONS: Record<string, LucideIcon> = {
  task: ListTodo,
  note: BookOpen,
  message: MessageSquare,
  receipt: CheckCheck,
  job: SquareTerminal,
  project: Folder,
  team: Users,
  machine: Server,
  roster: KeyRound,
  erased: Eraser,
};

export function ActivityView() {
  const [total, setTotal] = useState<number>();
  const empty = (
    <Empty icon={Activity} title="Nothing has happened yet">
      Every change on any of your machines is a signed entry in the log, and shows up here.
    </Empty>
  );
  return (
    <View title="Activity" count={total}>
      <WindowList
        op="log.window"
        args={{}}
        label="Activity"
        rowHeight={40}
        rowClass={styles.entry}
        empty={empty}
        onTotal={setTotal}
        onOpen={open}
      >
        {(line) => <Entry {...line} />}
      </WindowList>
    </View>
  );
}

function Entry({ kind, node, subject, title, summary, at, synced }: LogLine) {
  // A creation lists all its fields, and so would say the title twice.
  const deed = title && summary.startsWith('added ') ? 'added' : summary;
  return (
    <>
      <span class={styles.stop}>
        <StatusIcon icon={ICONS[kind] ?? CircleHelp} label={capitalized(kind)} />
      </span>
      <Text class={`truncate ${styles.writer}`}>{node}</Text>
      <span class={`truncate ${styles.what}`}>
        {title && <Text class={styles.title}>{title}</Text>}
        {!title && kind === 'job' && subject && (
          <span class={styles.title}>Job {shortId(subject)}</span>
        )}
        <Text class={kind === 'message' ? undefined : 'muted'}>{deed || 'erased'}</Text>
      </span>
      <span class={styles.end}>
        {!synced && <UnsyncedMark />}
        {at !== null && <Time at={at} />}
      </span>
    </>
  );
}

function open({ kind, subject }: LogLine) {
  if (kind === 'machine' || kind === 'roster') navigate('/machines');
  else if (kind === 'team' || kind === 'receipt') navigate('/messages');
  else if (subject) openRecord(kind === 'note' ? 'knowledge' : kind, subject);
}
