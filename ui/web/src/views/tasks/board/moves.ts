// A card is shown in its new column at once. The move is forgotten when the daemon has answered, so
// one that was refused goes back by itself.

import { signal } from '@preact/signals';
import type { Task, TaskStatus } from '../../../api/generated/replies';
import { queries } from '../../../api/queries';
import { toastFailure } from '../../../kit/toast';
import { editTask } from '../editTask';
import { PRIORITIES } from '../words';

/** The tasks on their way, each with the status that it is about to have. */
export const moving = signal<Task[]>([]);

export async function move(task: Task, status: TaskStatus): Promise<void> {
  const moved = { ...task, status };
  moving.value = [...moving.value.filter(({ id }) => id !== task.id), moved];
  try {
    await editTask(task.id, { status });
    await queries.refetchQueries({ queryKey: ['task.window'], type: 'active' });
  } catch (error) {
    toastFailure(error);
  }
  moving.value = moving.value.filter((other) => other !== moved);
}

/** A stretch of one column as it will be after the moves, whether or not it shows any already. */
export function afterMoves(rows: (Task | undefined)[], status: TaskStatus, moves: Task[]) {
  const after = rows.filter((row) => !moves.some(({ id }) => id === row?.id));
  for (const task of moves.filter((moved) => moved.status === status)) {
    const place = after.findIndex((row) => !row || goesBefore(task, row));
    after.splice(place < 0 ? after.length : place, 0, task);
  }
  return after;
}

function goesBefore(one: Task, other: Task) {
  const lead = PRIORITIES.indexOf(other.priority) - PRIORITIES.indexOf(one.priority);
  return lead === 0 ? one.created > other.created : lead > 0;
}
