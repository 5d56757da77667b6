import type { Job } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Fact, Facts } from '../../kit/Facts';
import { counted, formatCount, shortId } from '../../kit/format';
import { Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import { hrefOf } from '../../routes';
import { formatCost, formatDuration } from './describe';

/** What has become of a job. What it was asked is in its spec. */
export function JobFacts({ job }: { job: Job }) {
  const { started_at, ended_at, saved_at, exit_code, usage, task } = job;
  return (
    <Facts>
      <Fact name={started_at === null ? 'Proposed' : 'Started'}>
        <Time at={started_at ?? job.proposed_at} /> {started_at === null ? 'for' : 'on'}{' '}
        <Text>{job.node}</Text>
      </Fact>
      {ended_at !== null && (
        <Fact name="Ended">
          <Time at={ended_at} />
          {started_at !== null && `, after ${formatDuration(ended_at - started_at)}`}
          {exit_code !== null && `, with exit code ${exit_code}`}
        </Fact>
      )}
      {ended_at === null && saved_at !== null && (
        <Fact name="Checkpoint">
          <Time at={saved_at} />
        </Fact>
      )}
      {usage.cost !== null && <Fact name="Cost">{formatCost(usage.cost)}</Fact>}
      {usage.turns > 0 && (
        <Fact name="Used">
          {counted(usage.turns, 'turn')}
          {usage.output_tokens > 0 &&
            `, ${formatCount(usage.input_tokens)} tokens in, ${formatCount(usage.output_tokens)} out`}
        </Fact>
      )}
      {task && (
        <Fact name="Reports to">
          <TaskLink id={task} />
        </Fact>
      )}
      {job.attempt > 1 && (
        <Fact name="Earlier">
          <p>
            {Array.from({ length: job.attempt - 1 }, (_, index) => [
              index > 0 && ', ',
              <a key={index} href={`#/jobs/${job.id}-${index + 1}`}>
                attempt {index + 1}
              </a>,
            ])}
          </p>
        </Fact>
      )}
    </Facts>
  );
}

function TaskLink({ id }: { id: string }) {
  const task = useLive('task.show', { id }).data;
  return (
    <p>
      <a href={hrefOf('task', id)}>
        <Text>{task?.title ?? shortId(id)}</Text>
      </a>
    </p>
  );
}
