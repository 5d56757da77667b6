import { Plus } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { TaskDetail } from '../../../api/generated/replies';
import { Button } from '../../../kit/Button';
import { Section } from '../../../kit/View';
import { Items } from '../../../records/Items';
import { MentionItem } from '../../../records/Mentions';
import { Picker } from '../../../records/Picker';
import { relatedAs } from '../../../records/record';
import { editTask } from '../editTask';
import styles from './Pane.module.css';

interface Relation {
  /** As the daemon calls it. */
  key: string;
  name: string;
  /** What the picker is called. */
  question: string;
  add: (own: string, other: string) => Promise<void>;
  remove: (own: string, other: string) => Promise<void>;
}

/** Each link is stored at one end only, so half of these edit the other task. */
const RELATIONS: Relation[] = [
  {
    key: 'blocked_by',
    name: 'Blocked by',
    question: 'Which task must end first?',
    add: (own, other) => editTask(own, { blocked_by: [other] }),
    remove: (own, other) => editTask(own, { unblock: [other] }),
  },
  {
    key: 'blocks',
    name: 'Blocks',
    question: 'Which task waits for this one?',
    add: (own, other) => editTask(other, { blocked_by: [own] }),
    remove: (own, other) => editTask(other, { unblock: [own] }),
  },
  {
    key: 'parent',
    name: 'Parent',
    question: 'Which task is this a part of?',
    add: (own, other) => editTask(own, { parent: other }),
    remove: (own) => editTask(own, { parent: 'none' }),
  },
  {
    key: 'child',
    name: 'Child',
    question: 'Which task is a part of this one?',
    add: (own, other) => editTask(other, { parent: own }),
    remove: (_own, other) => editTask(other, { parent: 'none' }),
  },
];

export function Dependencies({ task }: { task: TaskDetail }) {
  const [picking, setPicking] = useState<Relation>();
  return (
    <Section title="Related tasks">
      <div>
        <Items>
          {RELATIONS.flatMap(({ key, name, remove }) =>
            relatedAs(task, key).map((other) => (
              <MentionItem
                key={`${key} ${other.id}`}
                mention={other}
                relation={name}
                onRemove={() => remove(task.id, other.id)}
              />
            )),
          )}
        </Items>
        <div role="group" aria-label="Add a relation" class={styles.adders}>
          {RELATIONS.map((relation) => (
            <Button
              key={relation.key}
              variant="ghost"
              icon={Plus}
              onClick={() => setPicking(relation)}
            >
              {relation.name}
            </Button>
          ))}
        </div>
      </div>
      {picking && (
        <Picker
          label={picking.question}
          kind="task"
          except={[task.id, ...relatedAs(task, picking.key).map(({ id }) => id)]}
          onPick={(other) => picking.add(task.id, other)}
          onClose={() => setPicking(undefined)}
        />
      )}
    </Section>
  );
}
