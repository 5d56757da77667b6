import { draggable } from '@atlaskit/pragmatic-drag-and-drop/adapter/element-adapter';
import clsx from 'clsx';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Task } from '../../../api/generated/replies';
import { Text } from '../../../kit/Text';
import { DueMark, Flags, PriorityMark, StepCount } from '../marks';
import { isOpen } from '../words';
import styles from './Board.module.css';

export function TaskCard({ task }: { task: Task }) {
  const card = useRef<HTMLDivElement>(null);
  const [isLifted, setLifted] = useState(false);
  const latest = useRef(task);
  latest.current = task;
  useLayoutEffect(() => {
    if (!card.current) return;
    return draggable({
      element: card.current,
      getInitialData: () => ({ task: latest.current }),
      onDragStart: () => setLifted(true),
      onDrop: () => setLifted(false),
    });
  }, []);

  return (
    <div ref={card} class={clsx(styles.card, isLifted && styles.lifted)}>
      <Text class={clsx(styles.title, !isOpen(task.status) && 'muted')}>{task.title}</Text>
      <div class={styles.marks}>
        {task.priority !== 'normal' && <PriorityMark priority={task.priority} />}
        <Flags task={task} />
        <DueMark task={task} />
        <StepCount task={task} />
        <Text class="truncate">{task.claim?.by ?? task.owner ?? task.ref ?? ''}</Text>
      </div>
    </div>
  );
}

export function draggedTask(source: { data: Record<string, unknown> }): Task {
  return source.data.task as Task;
}
