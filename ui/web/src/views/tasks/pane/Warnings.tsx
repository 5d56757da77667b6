import type { Task } from '../../../api/generated/replies';
import { Notice } from '../../../kit/Notice';

/** What machines that were apart left behind, other than values to choose from. */
export function Warnings({ task }: { task: Task }) {
  return (
    <>
      {task.cycles.map((relation) => (
        <Notice
          key={relation}
          tone="warn"
          message={`This task is in a cycle of ${relation === 'parent' ? 'parents' : 'blockers'}.`}
          hint="Machines that were apart each drew a part of it. Remove one link below."
        />
      ))}
      {task.lost_claims.map(({ by, machine }) => (
        <Notice
          key={`${by} ${machine}`}
          tone="warn"
          message={`A claim by ${by} on ${machine} lost to one that was made at the same time.`}
        />
      ))}
    </>
  );
}
