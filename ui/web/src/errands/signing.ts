import { call } from '../api/client';
import type { Job } from '../api/generated/replies';
import { shortId } from '../kit/format';
import { perform } from './perform';

/** Has a person sign an attempt that is proposed. */
export function approve(job: Job) {
  const until = async () => {
    const waiting = await call('job.waiting', {});
    return !waiting.some((item) => !item.request && item.job.spec === job.spec);
  };
  const title = `Approve job ${shortId(job.id)}`;
  return perform<Job>({ kind: 'approve', job: attemptName(job) }, { title, until });
}

/** Has a person sign a running job's request, for one use or for the rest of the attempt. */
export function allow(job: Job, request: string, forJob: boolean) {
  const until = async () => {
    const waiting = await call('job.waiting', {});
    return !waiting.some((item) => item.request?.id === request);
  };
  const title = forJob ? 'Allow for the rest of the job' : 'Allow once';
  return perform(
    { kind: 'allow', job: attemptName(job), request, for_job: forJob },
    { title, until },
  );
}

/** What names this very attempt. A job's bare id would stand for its latest one. */
export function attemptName(job: Job): string {
  return job.spec === job.id ? `${job.id}-1` : job.spec;
}
