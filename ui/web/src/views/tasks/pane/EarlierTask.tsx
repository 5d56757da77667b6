import { Square, SquareCheck } from 'lucide-preact';
import type { TaskDetail } from '../../../api/generated/replies';
import { StatusIcon } from '../../../kit/Badge';
import { capitalized } from '../../../kit/format';
import { Text } from '../../../kit/Text';
import { Earlier } from '../../../records/Earlier';
import { Item, Items } from '../../../records/Items';
import { typedDue } from '../due';
import { DatedLines } from './Log';

export function EarlierTask({ task }: { task: TaskDetail }) {
  const facts = {
    Status: capitalized(task.status),
    Priority: capitalized(task.priority),
    Owner: task.owner,
    Project: task.project,
    Due: task.due && typedDue(task.due),
    Repeat: task.repeat && capitalized(task.repeat),
    Ref: task.ref,
    Stage: task.stage,
    Labels: task.labels.join(', '),
  };
  return (
    <Earlier kind="task" record={task} facts={facts}>
      <Items>
        {task.steps.map(({ id, done, text }) => (
          <Item key={id}>
            <StatusIcon icon={done ? SquareCheck : Square} label={done ? 'Done' : 'To do'} />
            <Text>{text}</Text>
          </Item>
        ))}
      </Items>
      <DatedLines task={task} />
    </Earlier>
  );
}
