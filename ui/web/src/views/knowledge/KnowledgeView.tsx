import { Plus } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { LinkButton } from '../../kit/Button';
import { useShortcuts } from '../../kit/shortcuts';
import { useDebounced } from '../../kit/useDebounced';
import { Split, View } from '../../kit/View';
import { WindowList } from '../../kit/WindowList';
import { Hits } from '../../records/Hits';
import { navigate, openRecord, type ViewProps } from '../../routes';
import { filterOf, narrowing, query, showsRetired } from './filters';
import { NewNote } from './NewNote';
import { NoNotes } from './NoNotes';
import { NoteFilters } from './NoteFilters';
import { NotePane } from './NotePane';
import { NoteRow } from './NoteRow';
import styles from './NoteRow.module.css';

export function KnowledgeView({ id, detail }: ViewProps) {
  const [total, setTotal] = useState<number>();
  const words = useDebounced(query.value.trim());
  const filter = filterOf(showsRetired.value, useDebounced(narrowing.value));
  const openId = id === 'new' ? undefined : id;
  const close = () => navigate('/knowledge');
  useShortcuts([{ keys: 'c', does: 'New note', run: () => navigate('/knowledge/new') }]);

  const add = (
    <LinkButton variant="primary" icon={Plus} href="#/knowledge/new">
      New note
    </LinkButton>
  );
  return (
    <Split detail={openId && <NotePane id={openId} revision={detail} onClose={close} />}>
      <View title="Knowledge" count={words ? undefined : total} actions={add}>
        <NoteFilters />
        {words ? (
          <Hits
            kind="knowledge"
            query={words}
            project={filter.project}
            all={filter.all}
            openId={openId}
          />
        ) : (
          <WindowList
            op="knowledge.window"
            args={{ filter }}
            label="Notes"
            rowHeight={56}
            class={styles.list}
            empty={<NoNotes />}
            onTotal={setTotal}
            isSelected={(note) => note.id === openId}
            onOpen={(note) => openRecord('knowledge', note.id)}
          >
            {(note) => <NoteRow note={note} />}
          </WindowList>
        )}
      </View>
      {id === 'new' && <NewNote onClose={() => navigate('/knowledge', { replace: true })} />}
    </Split>
  );
}
