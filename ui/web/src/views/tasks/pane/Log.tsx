import { useState } from 'preact/hooks';
import type { Task } from '../../../api/generated/replies';
import { Badge } from '../../../kit/Badge';
import { Segmented } from '../../../kit/Segmented';
import { Text } from '../../../kit/Text';
import { Time } from '../../../kit/Time';
import { Section } from '../../../kit/View';
import { AddLine } from '../../../records/AddLine';
import { Item, Items } from '../../../records/Items';
import { editTask } from '../editTask';
import styles from './Pane.module.css';

const KINDS = [
  { value: 'log', label: 'Update' },
  { value: 'decision', label: 'Decision' },
] as const;

/** What happened and what was decided, in one order of time. */
export function Log({ task }: { task: Task }) {
  const [kind, setKind] = useState<'log' | 'decision'>('log');
  return (
    <Section title="Log">
      <div>
        <DatedLines task={task} />
        <div class={styles.composer}>
          <AddLine
            label="Add to the log"
            placeholder={kind === 'log' ? 'What happened?' : 'What was decided?'}
            onAdd={(text) => editTask(task.id, { [kind]: text })}
          />
          <Segmented label="Kind of line" options={KINDS} value={kind} onValue={setKind} />
        </div>
      </div>
    </Section>
  );
}

export function DatedLines({ task: { log, decisions } }: { task: Task }) {
  const lines = [...log, ...decisions].sort((one, other) => one.at - other.at);
  return (
    <Items>
      {lines.map((line, index) => (
        <Item key={index} aside={<Time at={line.at} />}>
          <p class={styles.line}>
            {decisions.includes(line) && <Badge tone="accent">Decision</Badge>}{' '}
            <Text>{line.text}</Text>
          </p>
        </Item>
      ))}
    </Items>
  );
}
