import { SearchX } from 'lucide-preact';
import { useLive } from '../api/queries';
import { Badge } from '../kit/Badge';
import { Empty, Unread } from '../kit/Empty';
import { capitalized } from '../kit/format';
import { Text } from '../kit/Text';
import { Unsynced } from '../kit/Unsynced';
import { VirtualList } from '../kit/VirtualList';
import { openRecord } from '../routes';
import styles from './Hits.module.css';
import { MentionMark } from './Mentions';
import { type Kind, NOUNS } from './record';
import { Snippet } from './Snippet';

const MOST = 100;

interface Props {
  kind: Kind;
  query: string;
  project?: string | null;
  /** Retired notes too. */
  all?: boolean;
  openId?: string;
}

/** What a search finds, best first. */
export function Hits({ kind, query, project, all, openId }: Props) {
  const args = { kind, query, project, all, limit: MOST };
  const { data: hits, error } = useLive('search', args, { keepPrevious: true });
  if (!hits) return <Unread error={error} />;
  if (!hits.length) {
    return (
      <Empty icon={SearchX} title={`No ${NOUNS[kind]} has these words`}>
        Search finds words in any order, and a &quot;quoted phrase&quot; as it stands.
      </Empty>
    );
  }
  return (
    <>
      <VirtualList
        key={query}
        label="Search results"
        count={hits.length}
        rowAt={(index) => hits[index]}
        rowHeight={56}
        isSelected={(hit) => hit.id === openId}
        onOpen={(hit) => openRecord(kind, hit.id)}
      >
        {(hit) => (
          <>
            <MentionMark {...hit} />
            <span class={styles.words}>
              <Text class="truncate">{hit.title}</Text>
              {hit.snippet && <Snippet {...hit} />}
            </span>
            <Unsynced id={hit.id} />
            {kind === 'knowledge' && hit.status !== 'active' && (
              <Badge>{capitalized(hit.status)}</Badge>
            )}
          </>
        )}
      </VirtualList>
      {hits.length === MOST && <p class={styles.more}>These are the best {MOST}.</p>}
    </>
  );
}
