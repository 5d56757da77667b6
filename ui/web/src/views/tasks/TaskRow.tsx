import clsx from 'clsx';
import type { Task } from '../../api/generated/replies';
import { StatusMark } from '../../kit/StatusMark';
import { Text } from '../../kit/Text';
import { FewChips } from '../../records/Chips';
import { DueMark, Flags, PriorityMark, StepCount } from './marks';
import styles from './TaskRow.module.css';
import { isOpen } from './words';

export function TaskRow({ task }: { task: Task }) {
  return (
    <>
      <PriorityMark priority={task.priority} />
      <StatusMark status={task.status} />
      <Text class={clsx('truncate', isOpen(task.status) ? styles.title : 'muted')}>
        {task.title}
      </Text>
      {task.ref && <Text class={clsx('truncate', styles.name, styles.extra)}>{task.ref}</Text>}
      <Flags task={task} />
      <span class={styles.gap} />
      <StepCount task={task} class={styles.extra} />
      {task.project && (
        <Text class={clsx('truncate', styles.name, styles.extra)}>{task.project}</Text>
      )}
      <FewChips values={task.labels} class={styles.extra} />
      <DueMark task={task} />
      <Text class={clsx('truncate', styles.who, styles.extra)}>
        {task.claim?.by ?? task.owner ?? ''}
      </Text>
    </>
  );
}
