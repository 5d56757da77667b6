import { Hash, Plus } from 'lucide-preact';
import type { Attendance, Identity, Present, Roll } from '../../api/generated/replies';
import { Badge, Dot } from '../../kit/Badge';
import { IconButton } from '../../kit/Button';
import { formatCount } from '../../kit/format';
import { tamed, Text } from '../../kit/Text';
import type { Tone } from '../../kit/tone';
import styles from './Rail.module.css';
import { pathOf, usePeopleHere } from './teams';

const PRESENCE: Record<Attendance, { tone: Tone; meaning: string }> = {
  listening: { tone: 'good', meaning: 'Something waits for its messages at this moment' },
  active: { tone: 'good', meaning: 'A live session holds it as its role' },
  away: { tone: 'warn', meaning: 'A machine on which it has joined can be reached' },
  offline: { tone: 'neutral', meaning: 'No machine on which it has joined can be reached' },
};

interface Props {
  teams?: Roll[];
  current?: Roll;
  me?: Identity;
  onJoin: () => void;
}

/** The teams, and the members of the one that is open. */
export function Rail({ teams, current, me, onJoin }: Props) {
  const people = usePeopleHere();
  const unreadIn = (team: Roll) => {
    const mine = people?.filter(({ team_id }) => team_id === team.id) ?? [];
    const readers = mine.length > 0 ? mine : team.members.filter(({ agent }) => !agent);
    return readers.reduce((sum, { unread }) => sum + unread, 0);
  };
  return (
    <div class={styles.rail}>
      <nav aria-label="Teams" class={styles.teams}>
        <h2>Teams</h2>
        <IconButton icon={Plus} label="Join or make a team" onClick={onJoin} />
        <ul>
          {teams?.map((team) => (
            <li key={team.id}>
              <a href={`#${pathOf(team)}`} aria-current={team === current ? 'page' : undefined}>
                <Hash aria-hidden class="muted" />
                <Text class="truncate">{team.name}</Text>
                <UnreadCount count={unreadIn(team)} tone="accent" />
              </a>
            </li>
          ))}
        </ul>
      </nav>
      <section aria-label="Members" class={styles.members} tabIndex={0}>
        <h2>Members</h2>
        <ul>
          {current?.members.map((member) => (
            <Member key={member.id} member={member} isMe={member.id === me?.id} />
          ))}
        </ul>
      </section>
    </div>
  );
}

function Member({ member, isMe }: { member: Present; isMe: boolean }) {
  const { name, agent, machine, presence, unread } = member;
  const { tone, meaning } = PRESENCE[presence];
  const about = isMe ? 'you' : `${presence} · ${agent ?? 'person'} on ${machine}`;
  return (
    <li title={isMe ? undefined : `${tamed(about)}\n${meaning}`}>
      <Dot tone={isMe ? 'good' : tone} />
      <Text class="truncate">{name}</Text>
      <UnreadCount count={unread} tone="neutral" />
      <small class="truncate">{tamed(about)}</small>
    </li>
  );
}

function UnreadCount({ count, tone }: { count: number; tone: Tone }) {
  if (count === 0) return null;
  return (
    <span class={styles.count}>
      <Badge tone={tone} title="Unread messages">
        {formatCount(count)}
        <span class="visually-hidden"> unread</span>
      </Badge>
    </span>
  );
}
