import type { Task } from '../../../api/generated/replies';
import { StatusMark } from '../../../kit/StatusMark';
import { Chips } from '../../../records/Chips';
import { InlineChoice } from '../../../records/InlineChoice';
import { InlineText } from '../../../records/InlineText';
import { Properties, Property } from '../../../records/Properties';
import { optionsOf, orNone } from '../../../records/record';
import { useProjectOptions } from '../../../records/useProjectOptions';
import { typedDue, typedSpan } from '../due';
import { editTask } from '../editTask';
import { PriorityMark } from '../marks';
import { PRIORITIES, REPEATS, STATUSES } from '../words';
import { Claim } from './Claim';

export function TaskProperties({ task }: { task: Task }) {
  const { id } = task;
  const projects = useProjectOptions();
  return (
    <Properties>
      <InlineChoice
        label="Status"
        value={task.status}
        options={optionsOf(STATUSES)}
        mark={(status) => <StatusMark status={status} />}
        onSave={(status) => editTask(id, { status })}
      />
      <InlineChoice
        label="Priority"
        value={task.priority}
        options={optionsOf(PRIORITIES)}
        mark={(priority) => <PriorityMark priority={priority} />}
        onSave={(priority) => editTask(id, { priority })}
      />
      <InlineText
        label="Owner"
        value={task.owner}
        onSave={(owner) => editTask(id, { owner: orNone(owner) })}
      />
      <InlineChoice
        label="Project"
        value={task.project ?? 'none'}
        options={projects}
        onSave={(project) => editTask(id, { project })}
      />
      <InlineText
        label="Due"
        value={task.due && typedDue(task.due)}
        example="tomorrow 14:00"
        onSave={(due) => editTask(id, { due: orNone(due) })}
      />
      <InlineChoice
        label="Repeat"
        value={task.repeat ?? 'none'}
        options={optionsOf(REPEATS)}
        onSave={(repeat) => editTask(id, { repeat })}
      />
      <InlineText
        label="Ref"
        value={task.ref}
        onSave={(ref) => editTask(id, { ref: orNone(ref) })}
      />
      <InlineText
        label="Stage"
        value={task.stage}
        onSave={(stage) => editTask(id, { stage: orNone(stage) })}
      />
      {task.due && (
        <InlineText
          label="Remind"
          value={task.remind === null ? null : typedSpan(task.remind)}
          example="30m"
          onSave={(remind) => editTask(id, { remind: orNone(remind) })}
        />
      )}
      <Claim task={task} />
      <Property name="Labels" wide>
        <Chips
          noun="label"
          values={task.labels}
          onAdd={(label) => editTask(id, { label: [label] })}
          onRemove={(label) => editTask(id, { unlabel: [label] })}
        />
      </Property>
    </Properties>
  );
}
