import { useCallback, useState } from 'preact/hooks';
import type { TaskFilter, TaskStatus } from '../../../api/generated/requests';
import { useWindow } from '../../../api/useWindow';
import { afterMoves, moving } from './moves';

/** The cards of a column that are in view, from `first` on, with the moves that are under way. */
export function useCards(status: TaskStatus, filter: TaskFilter) {
  const [{ first, last }, setRange] = useState({ first: 0, last: 0 });
  const onRange = useCallback((first: number, last: number) => setRange({ first, last }), []);
  // A card that leaves draws the next one into view.
  const end = last + moving.value.length;
  const { total, error, rowAt } = useWindow(
    'task.window',
    { filter: { ...filter, status } },
    first,
    end,
  );

  const length = Math.max(0, Math.min(end + 1, total ?? 0) - first);
  const read = Array.from({ length }, (_, index) => rowAt(first + index));
  const rows = afterMoves(read, status, moving.value);
  const gained = rows.length - read.length;
  return { total: total === undefined ? total : total + gained, error, first, rows, onRange };
}
