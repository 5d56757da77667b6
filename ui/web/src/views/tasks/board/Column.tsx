import { dropTargetForElements } from '@atlaskit/pragmatic-drag-and-drop/adapter/element-adapter';
import clsx from 'clsx';
import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Task, TaskStatus } from '../../../api/generated/replies';
import type { TaskFilter } from '../../../api/generated/requests';
import { Unread } from '../../../kit/Empty';
import { capitalized, formatCount } from '../../../kit/format';
import { StatusMark } from '../../../kit/StatusMark';
import { type ListHandle, VirtualList } from '../../../kit/VirtualList';
import { openRecord } from '../../../routes';
import styles from './Board.module.css';
import { move } from './moves';
import { draggedTask, TaskCard } from './TaskCard';
import { useCards } from './useCards';

const CARD_HEIGHT = 88;

interface Props {
  status: TaskStatus;
  filter: TaskFilter;
  list: RefObject<ListHandle<Task> | null>;
  openId?: string;
  /** A card that the keyboard is bringing here, and that the cursor goes with. */
  followedId?: string;
}

export function Column({ status, filter, list, openId, followedId }: Props) {
  const { total, error, first, rows, onRange } = useCards(status, filter);
  const { target, isOver } = useDrop(status);
  const name = capitalized(status);

  const followed = followedId ? rows.findIndex((row) => row?.id === followedId) : -1;
  const cursor = followed < 0 ? undefined : first + followed;
  const hasFollowed = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (cursor !== undefined && hasFollowed.current !== followedId) list.current?.moveTo(cursor);
    hasFollowed.current = cursor === undefined ? undefined : followedId;
  }, [list, cursor, followedId]);

  return (
    <section ref={target} aria-label={name} class={clsx(styles.column, isOver && styles.over)}>
      <header>
        <span aria-hidden>
          <StatusMark status={status} />
        </span>
        <h2>{name}</h2>
        {total !== undefined && <span class="muted">{formatCount(total)}</span>}
      </header>
      {total === undefined ? (
        <Unread error={error} />
      ) : (
        <VirtualList
          handle={list}
          label={name}
          count={total}
          rowAt={(index) => rows[index - first]}
          rowHeight={CARD_HEIGHT}
          secondary={status !== 'todo'}
          class={styles.cards}
          rowClass={styles.slot}
          onRange={onRange}
          isSelected={(task) => task.id === openId}
          onOpen={(task) => openRecord('task', task.id)}
        >
          {(task) => <TaskCard key={task.id} task={task} />}
        </VirtualList>
      )}
    </section>
  );
}

function useDrop(status: TaskStatus) {
  const target = useRef<HTMLElement>(null);
  const [isOver, setOver] = useState(false);
  useLayoutEffect(() => {
    if (!target.current) return;
    return dropTargetForElements({
      element: target.current,
      canDrop: ({ source }) => draggedTask(source).status !== status,
      onDragEnter: () => setOver(true),
      onDragLeave: () => setOver(false),
      onDrop: ({ source }) => {
        setOver(false);
        void move(draggedTask(source), status);
      },
    });
  }, [status]);
  return { target, isOver };
}
