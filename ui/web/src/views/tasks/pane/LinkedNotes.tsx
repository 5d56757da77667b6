import { Plus } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { TaskDetail } from '../../../api/generated/replies';
import { Button } from '../../../kit/Button';
import { Section } from '../../../kit/View';
import { DeadLinks } from '../../../records/DeadLinks';
import { Items } from '../../../records/Items';
import { MentionItem } from '../../../records/Mentions';
import { Picker } from '../../../records/Picker';
import { relatedAs } from '../../../records/record';
import { editTask } from '../editTask';
import styles from './Pane.module.css';

export function LinkedNotes({ task }: { task: TaskDetail }) {
  const [isPicking, setPicking] = useState(false);
  const notes = relatedAs(task, 'links_to');
  // A `[[link]]` is removed by editing the description.
  const unlinker = (id: string) =>
    task.links.includes(id) ? () => editTask(task.id, { unlink: [id] }) : undefined;
  return (
    <Section title="Notes">
      <div>
        <Items>
          {notes.map((note) => (
            <MentionItem key={note.id} mention={note} onRemove={unlinker(note.id)} />
          ))}
          <DeadLinks targets={task.dead_links} />
        </Items>
        <div class={styles.adders}>
          <Button variant="ghost" icon={Plus} onClick={() => setPicking(true)}>
            Link a note
          </Button>
        </div>
      </div>
      {isPicking && (
        <Picker
          label="Which note goes with this task?"
          kind="knowledge"
          except={notes.map(({ id }) => id)}
          onPick={(note) => editTask(task.id, { link: [note] })}
          onClose={() => setPicking(false)}
        />
      )}
    </Section>
  );
}
