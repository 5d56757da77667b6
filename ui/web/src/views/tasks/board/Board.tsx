import { createRef } from 'preact';
import { useState } from 'preact/hooks';
import type { Task } from '../../../api/generated/replies';
import type { TaskFilter } from '../../../api/generated/requests';
import { useShortcuts } from '../../../kit/shortcuts';
import type { ListHandle } from '../../../kit/VirtualList';
import { NoTasks, useHasNoTasks } from '../NoTasks';
import { STATUSES } from '../words';
import styles from './Board.module.css';
import { Column } from './Column';
import { move } from './moves';

const DIRECTIONS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** A column for each status. A card moves by dragging, or by Shift with an arrow key. */
export function Board({ filter, openId }: { filter: TaskFilter; openId?: string }) {
  const [columns] = useState(() =>
    STATUSES.map((status) => ({ status, list: createRef<ListHandle<Task>>() })),
  );
  const [carried, setCarried] = useState<Task>();

  function step(direction: number, carries: boolean) {
    const at = columns.findIndex(({ list }) => list.current?.hasFocus());
    const [from, to] = [columns[at]?.list.current, columns[at < 0 ? 0 : at + direction]];
    if (!to) return;
    if (!carries) return to.list.current?.moveTo(from?.cursor ?? 0);
    if (!from?.row) return;
    const task = { ...from.row, status: to.status };
    setCarried(task);
    void move(task, to.status).then(() => setCarried((it) => (it === task ? undefined : it)));
  }

  useShortcuts([
    { keys: 'h', does: 'Previous column', run: () => step(-1, false) },
    { keys: 'l', does: 'Next column', run: () => step(1, false) },
    { keys: 'Shift+h', does: 'Move the card left', run: () => step(-1, true) },
    { keys: 'Shift+l', does: 'Move the card right', run: () => step(1, true) },
  ]);

  function onKeyDown(event: KeyboardEvent) {
    const direction = DIRECTIONS[event.key];
    if (!direction || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    step(direction, event.shiftKey);
  }

  if (useHasNoTasks()) return <NoTasks />;
  return (
    <div key={JSON.stringify(filter)} class={styles.board} onKeyDown={onKeyDown}>
      {columns.map(({ status, list }) => (
        <Column
          key={status}
          status={status}
          filter={filter}
          list={list}
          openId={openId}
          followedId={carried?.status === status ? carried.id : undefined}
        />
      ))}
    </div>
  );
}
