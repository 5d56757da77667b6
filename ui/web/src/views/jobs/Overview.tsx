import type { Job } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Command } from '../../kit/Command';
import { Unread } from '../../kit/Empty';
import { FormView } from '../../kit/FormView';
import { Markdown } from '../../kit/Markdown';
import { Text } from '../../kit/Text';
import { Page, Section } from '../../kit/View';
import { Decisions } from './Decisions';
import { shortAttempt } from './describe';
import { JobFacts } from './JobFacts';

export function Overview({ job }: { job: Job }) {
  const { data: form, error } = useLive('job.form', { id: job.spec });
  const isProposed = job.status === 'proposed';
  return (
    <Page>
      {job.answer && (
        <Section title="Answer">
          <Markdown text={job.answer} />
        </Section>
      )}
      {!isProposed && <JobFacts job={job} />}
      {job.changed && job.branch && (
        <Section title="Take the work">
          <p class="muted">
            In your repository, this makes the branch{' '}
            <code>
              <Text>{job.branch}</Text>
            </code>
            .
          </p>
          <Command text={`agents job fetch ${shortAttempt(job)}`} />
        </Section>
      )}
      <Decisions job={job} />
      <Section title={isProposed ? 'What you would sign' : 'Spec'}>
        {form ? <FormView form={form} /> : <Unread error={error} />}
      </Section>
    </Page>
  );
}
