import { useQuery } from '@tanstack/preact-query';
import parseDiff from 'parse-diff';
import type { Diff, Job, Update } from '../../../api/generated/replies';
import { runErrand } from '../../../errands/run';
import { attemptName } from '../../../errands/signing';

/** What an attempt has changed. That takes fetching bundles, so it is read once for each checkpoint. */
export function useDiff(job: Job) {
  return useQuery({
    queryKey: ['diff', job.spec, job.result],
    queryFn: ({ signal }) => readDiff(attemptName(job), signal),
    staleTime: 'static',
    placeholderData: (previous) => previous,
  });
}

async function readDiff(job: string, signal: AbortSignal) {
  const updates: Update[] = [];
  await runErrand({ errand: { kind: 'diff', job } }, (update) => updates.push(update), signal);
  const diff = updates.findLast((it) => it.type === 'value')?.value as Diff;
  return {
    files: parseDiff(diff.patch),
    warnings: updates.flatMap((it) => (it.type === 'warning' ? [it.text] : [])),
  };
}
