import type { Step, Task } from '../../../api/generated/replies';
import { Checkbox } from '../../../kit/Field';
import { Text } from '../../../kit/Text';
import { Section } from '../../../kit/View';
import { AddLine } from '../../../records/AddLine';
import { Item, Items } from '../../../records/Items';
import { useOptimistic } from '../../../records/useOptimistic';
import { editTask } from '../editTask';
import styles from './Pane.module.css';

export function Steps({ task: { id, steps } }: { task: Task }) {
  const done = steps.filter((step) => step.done).length;
  const progress = steps.length > 0 && (
    <label class={styles.progress}>
      {done} of {steps.length}
      <progress max={steps.length} value={done} />
    </label>
  );
  return (
    <Section title="Steps" actions={progress}>
      <div>
        <Items>
          {steps.map((step) => (
            <StepItem key={step.id} taskId={id} step={step} />
          ))}
        </Items>
        <AddLine label="Add a step" onAdd={(text) => editTask(id, { steps: [text] })} />
      </div>
    </Section>
  );
}

function StepItem({ taskId, step }: { taskId: string; step: Step }) {
  const [isDone, setDone] = useOptimistic(step.done, (done) =>
    editTask(taskId, done ? { check: [step.id] } : { uncheck: [step.id] }),
  );
  return (
    <Item name={step.text} onRemove={() => editTask(taskId, { remove_steps: [step.id] })}>
      <Checkbox value={isDone} onValue={setDone}>
        <Text class={isDone ? styles.ticked : undefined}>{step.text}</Text>
      </Checkbox>
    </Item>
  );
}
