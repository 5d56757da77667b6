import type { Job } from '../../../api/generated/replies';
import { here } from '../../../api/prefix';
import { Button } from '../../../kit/Button';
import { FailureNotice } from '../../../kit/FailureNotice';
import { Notice } from '../../../kit/Notice';
import { Spinner } from '../../../kit/Spinner';
import { isReachable, shortAttempt } from '../describe';
import type { Stream } from './useLogs';

/** Stands above a log whose start has been dropped. */
export function Dropped({ job, events }: { job: Job; events?: boolean }) {
  const command = `agents job logs ${shortAttempt(job)}${events ? ' --events' : ''}`;
  return (
    <Notice tone="neutral" message={`This is only the end. \`${here(command)}\` prints it all.`} />
  );
}

/** Stands below a log, and says whether more is to come. */
export function StreamEnd({
  job,
  stream,
  isEmpty,
}: {
  job: Job;
  stream: Stream;
  isEmpty: boolean;
}) {
  const { error, isOver, retry } = stream;
  if (error) {
    return (
      <FailureNotice error={error}>
        <Button onClick={() => retry()}>Try again</Button>
      </FailureNotice>
    );
  }
  if (isOver) return isEmpty ? <p class="muted">The job left nothing here.</p> : null;
  if (job.status !== 'running') return <Spinner label="Fetching" />;
  return (
    <Spinner
      label={isReachable(job) ? `Running on ${job.node}` : `Waiting to hear from ${job.node}`}
    />
  );
}
