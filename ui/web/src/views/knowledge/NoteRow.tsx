import clsx from 'clsx';
import { BadgeCheck, GitBranch, Pin } from 'lucide-preact';
import type { Knowledge, Severity } from '../../api/generated/replies';
import { Badge, StatusIcon } from '../../kit/Badge';
import { capitalized } from '../../kit/format';
import { Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import type { Tone } from '../../kit/tone';
import { Unsynced } from '../../kit/Unsynced';
import { FewChips } from '../../records/Chips';
import { excerpt } from './excerpt';
import styles from './NoteRow.module.css';

const TONES: Record<Severity, Tone> = {
  critical: 'bad',
  high: 'bad',
  medium: 'warn',
  low: 'accent',
};

export function NoteRow({ note }: { note: Knowledge }) {
  const isActive = note.status === 'active';
  const about = [capitalized(note.type), note.project, excerpt(note.body)].filter(Boolean);
  return (
    <>
      <div class={styles.words}>
        <div class={styles.title}>
          {note.finding && note.severity && (
            <Badge
              tone={note.state === 'open' ? TONES[note.severity] : 'neutral'}
              title={`${capitalized(note.severity)}, ${note.state}`}
            >
              <Text>{note.finding}</Text>
            </Badge>
          )}
          <Text class={clsx('truncate', !isActive && 'muted')}>{note.title}</Text>
          {note.confirmed && <StatusIcon icon={BadgeCheck} tone="good" label="Confirmed" />}
          {note.recall === 'always' && <StatusIcon icon={Pin} label="Always recalled" />}
          {note.conflicts.length > 0 && (
            <StatusIcon icon={GitBranch} tone="warn" label="Has a conflict" />
          )}
          <Unsynced id={note.id} />
        </div>
        <Text class="truncate muted">{about.join(' · ')}</Text>
      </div>
      {!isActive && <Badge>{capitalized(note.status)}</Badge>}
      <FewChips values={note.tags} class={styles.extra} />
      <Time at={note.updated} class={styles.time} />
    </>
  );
}
