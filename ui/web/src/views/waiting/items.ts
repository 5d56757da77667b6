import { useMemo } from 'preact/hooks';
import type { Reply } from '../../api/client';
import { useLive } from '../../api/queries';
import type { Dispute, Job, JobRequest } from '../../api/generated/replies';

/** Something that only a person can settle. Its `id` is its place in the address. */
export type Item = { id: string; title: string } & (
  | { type: 'proposal'; job: Job }
  | { type: 'request'; job: Job; request: JobRequest }
  | { type: 'conflict'; dispute: Dispute }
);

/** Requests first, since their jobs stand still, then proposals, then conflicts. */
export function useItems(): { items?: Item[]; error: Error | null } {
  const waiting = useLive('job.waiting', {});
  const conflicts = useLive('record.conflicts', {});
  const items = useMemo(
    () => waiting.data && conflicts.data && itemsOf(waiting.data, conflicts.data),
    [waiting.data, conflicts.data],
  );
  return { items, error: waiting.error ?? conflicts.error };
}

function itemsOf(waiting: Reply<'job.waiting'>, conflicts: Dispute[]) {
  const ofJobs = waiting.map(({ job, request }): Item =>
    request
      ? { type: 'request', id: request.id, title: describeRequest(request), job, request }
      : { type: 'proposal', id: job.spec, title: describeAction(job), job },
  );
  // One body can have several.
  const counts = new Map<string, number>();
  const ofRecords = conflicts.map((dispute): Item => {
    const place = `${dispute.id}-${dispute.field}`;
    const earlier = counts.get(place) ?? 0;
    counts.set(place, earlier + 1);
    return { type: 'conflict', id: `${place}-${earlier}`, title: dispute.title, dispute };
  });
  return [...ofJobs, ...ofRecords];
}

function describeAction({ action }: Job) {
  return action.agent ? action.agent.prompt : action.command.join(' ');
}

/** Enough to tell it from the others. The form has the whole. */
function describeRequest({ tool, input }: JobRequest) {
  const values = typeof input === 'object' && input ? Object.values(input) : [input];
  const plain = values.filter((value) => typeof value === 'string' || typeof value === 'number');
  return [tool, ...plain].join(' ');
}
