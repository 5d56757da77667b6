import clsx from 'clsx';
import { SquareTerminal } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Badge } from '../../kit/Badge';
import { Button } from '../../kit/Button';
import { Empty, Unread } from '../../kit/Empty';
import { shortId } from '../../kit/format';
import { StatusMark } from '../../kit/StatusMark';
import { Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import { Unsynced } from '../../kit/Unsynced';
import { VirtualList } from '../../kit/VirtualList';
import { navigate } from '../../routes';
import { formatCost, titleOf } from './describe';
import styles from './JobList.module.css';

const STEP = 50;
const TITLE_LENGTH = 300;

export function JobList({ opened }: { opened?: string }) {
  const [limit, setLimit] = useState(STEP);
  // One more than is shown tells whether there are more.
  const { data: jobs, error } = useLive('job.list', { limit: limit + 1 }, { keepPrevious: true });
  const prefix = opened?.split('-')[0];

  if (!jobs) return <Unread error={error} />;
  if (jobs.length === 0) {
    return (
      <Empty
        icon={SquareTerminal}
        title="No jobs yet"
        command="agents job propose --node auto --repo . -- cargo test"
      >
        A job runs an agent or a command on one of your machines, in a sandboxed copy of a
        repository. Nothing starts until you sign it.
      </Empty>
    );
  }
  return (
    <>
      <VirtualList
        label="Jobs"
        rowHeight={54}
        count={Math.min(jobs.length, limit)}
        rowAt={(index) => jobs[index]}
        isSelected={({ id }) => !!prefix && id.startsWith(prefix)}
        onOpen={({ id }) => navigate(`/jobs/${id}`)}
      >
        {(job) => <JobRow job={job} />}
      </VirtualList>
      {jobs.length > limit && (
        <div class={styles.more}>
          <Button variant="ghost" onClick={() => setLimit(limit + STEP)}>
            Show older jobs
          </Button>
        </div>
      )}
    </>
  );
}

function JobRow({ job }: { job: Job }) {
  const { id, status, node, repository, usage, pending, requests } = job;
  const agent = job.action.agent;
  const about = [node, agent?.provider, repository, shortId(id)].filter(Boolean).join(' · ');
  return (
    <>
      <StatusMark status={status} />
      <div class={styles.summary}>
        <Text class={clsx('truncate', agent ? styles.prompt : styles.command)}>
          {titleOf(job).slice(0, TITLE_LENGTH)}
        </Text>
        <Text class={clsx('truncate', styles.small)}>{about}</Text>
      </div>
      {(status === 'proposed' || pending || requests.length > 0) && (
        <Badge tone="warn">Needs you</Badge>
      )}
      <Unsynced id={id} />
      <div class={clsx(styles.figures, styles.small)}>
        <Time at={job.proposed_at} />
        {usage.cost !== null && formatCost(usage.cost)}
      </div>
    </>
  );
}
