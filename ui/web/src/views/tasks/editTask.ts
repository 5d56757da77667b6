import type { Args } from '../../api/client';
import type { Outcome } from '../../api/generated/replies';
import { formatCount } from '../../kit/format';
import { toast } from '../../kit/toast';
import { write } from '../../records/write';
import { describeDue } from './due';

const MOST_NAMED = 3;
const list = new Intl.ListFormat('en');

/** Changes a task, and says what follows from ending it. */
export async function editTask(id: string, change: Omit<Args<'task.edit'>, 'id'>): Promise<void> {
  const outcome = await write('task.edit', { id, ...change });
  const news = change.status && consequences(outcome);
  if (news) toast(news);
}

function consequences({ unblocked, next }: Outcome) {
  const names = unblocked.slice(0, MOST_NAMED).map(({ title }) => `“${title}”`);
  if (unblocked.length > MOST_NAMED) {
    names.push(`${formatCount(unblocked.length - MOST_NAMED)} more`);
  }
  const sentences = [
    names.length > 0 && `That unblocks ${list.format(names)}.`,
    next?.due && `The next one is due: ${describeDue(next.due).label}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
