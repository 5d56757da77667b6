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
  const error = waiting.error ?? conflicts.error;
  if (!waiting.data || !conflicts.data) return { error };

  const ofJobs = waiting.data.map(({ job, request }): Item =>
    request
      ? { type: 'request', id: request.id, title: describeRequest(request), job, request }
      : { type: 'proposal', id: job.spec, title: describeAction(job), job },
  );
  const ofRecords = conflicts.data.map((dispute, index, all): Item => {
    // One body can have several.
    const twins = all
      .slice(0, index)
      .filter((it) => it.id === dispute.id && it.field === dispute.field);
    const id = `${dispute.id}-${dispute.field}-${twins.length}`;
    return { type: 'conflict', id, title: dispute.title, dispute };
  });
  return { items: [...ofJobs, ...ofRecords], error };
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
