import { BookOpen } from 'lucide-preact';
import type { Mention } from '../../api/generated/replies';
import { StatusIcon } from '../../kit/Badge';
import { StatusMark } from '../../kit/StatusMark';
import { Text } from '../../kit/Text';
import { hrefOf } from '../../routes';
import styles from './MessageItem.module.css';

/** The tasks and notes that a message points to. */
export function Links({ links }: { links: Mention[] }) {
  if (links.length === 0) return null;
  return (
    <ul class={styles.links}>
      {links.map(({ id, kind, status, title }) => (
        <li key={id}>
          <a href={hrefOf(kind, id)}>
            {kind === 'task' ? (
              <StatusMark status={status} />
            ) : (
              <StatusIcon icon={BookOpen} label="Note" />
            )}
            <Text class="truncate">{title}</Text>
          </a>
        </li>
      ))}
    </ul>
  );
}
