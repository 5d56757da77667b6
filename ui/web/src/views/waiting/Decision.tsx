import type { ComponentChildren } from 'preact';
import type { Job } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { LinkButton } from '../../kit/Button';
import { Unread } from '../../kit/Empty';
import { FormView } from '../../kit/FormView';
import { Page, Pane } from '../../kit/View';
import styles from './Waiting.module.css';

interface Props {
  label: string;
  job: Job;
  /** The request to show in place of the job's spec. */
  request?: string;
  onClose: () => void;
  /** The answers. They are offered only with the form that they answer. */
  children: ComponentChildren;
}

export function Decision({ label, job, request, onClose, children }: Props) {
  const { data: form, error } = useLive('job.form', { id: job.spec, request });
  const toJob = (
    <LinkButton variant="ghost" href={`#/jobs/${job.id}`}>
      Open the job
    </LinkButton>
  );
  return (
    <Pane label={label} actions={toJob} onClose={onClose}>
      {form ? (
        <>
          <Page>
            <FormView form={form} />
          </Page>
          <div class={styles.answers}>{children}</div>
        </>
      ) : (
        <Unread error={error} />
      )}
    </Pane>
  );
}
