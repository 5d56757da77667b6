import { notifyManager } from '@tanstack/preact-query';
import { type Args, call, type Reply } from '../api/client';
import { queries, refresh } from '../api/queries';

type Edit = 'task.edit' | 'knowledge.amend';

const SHOWN_BY = { 'task.edit': 'task.show', 'knowledge.amend': 'knowledge.show' } as const;

/** Writes one value. It rejects with the daemon's reason. */
export type Save<Value = string> = (value: Value) => Promise<unknown>;

let previous: Promise<unknown> = Promise.resolve();

/** Edits a record, after the edits before it: on separate connections they could overtake. */
export function write<Op extends Edit>(op: Op, args: Args<Op>): Promise<Reply<Op>> {
  const written = previous.then(async () => {
    const record = await call(op, args);
    await show(SHOWN_BY[op], record);
    return record;
  });
  previous = written.then(refresh, refresh);
  return written;
}

/** A field that has just been saved would otherwise flash its old value until it is read again. */
async function show(op: (typeof SHOWN_BY)[Edit], record: { id: string }) {
  const current = { queryKey: [op, { revision: null }] };
  // A read from before the edit may still be on its way.
  await queries.cancelQueries(current);
  queries.setQueriesData<{ id: string }>(current, (shown) =>
    shown?.id === record.id ? { ...shown, ...record } : undefined,
  );
  // Components hear of it a turn later, and must not drop their own value before that.
  await new Promise<void>((resolve) => notifyManager.schedule(resolve));
}
