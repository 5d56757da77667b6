import clsx from 'clsx';
import type { Job } from '../../api/generated/replies';
import { approve } from '../../errands/signing';
import { Button, LinkButton } from '../../kit/Button';
import { Notice } from '../../kit/Notice';
import { Text } from '../../kit/Text';
import { titleOf } from './describe';
import styles from './Headline.module.css';

/** What a job is about, and all that a person should know whichever tab is open. */
export function Headline({ job, isOneAttempt }: { job: Job; isOneAttempt: boolean }) {
  const { id, status, reason, pending, requests, left_behind, left_earlier, node } = job;
  const leftIn = [...left_earlier, ...(left_behind ? [`${left_behind} on ${node}`] : [])];
  const isSaidElsewhere = status === 'proposed' || requests.length > 0;
  return (
    <div class={styles.headline}>
      <h2 class={clsx(styles.title, !job.action.agent && styles.command)}>
        <Text>{titleOf(job)}</Text>
      </h2>
      {isOneAttempt && (
        <Notice tone="neutral" message={`This is attempt ${job.attempt} alone.`}>
          <LinkButton href={`#/jobs/${id}`}>Go to the latest</LinkButton>
        </Notice>
      )}
      {reason && !isSaidElsewhere && (
        <Notice
          tone={status === 'failed' || status === 'refused' ? 'bad' : 'neutral'}
          message={reason}
        />
      )}
      {leftIn.map((place) => (
        <Notice
          key={place}
          tone="warn"
          message={`Some work was not sent back. It is in ${place}.`}
        />
      ))}
      {requests.map((request) => (
        <Notice
          key={request.id}
          tone="warn"
          message={`It asks to use ${request.tool}.`}
          hint={request.why}
        >
          <LinkButton href={`#/jobs/${id}/${request.id}`}>Answer…</LinkButton>
        </Notice>
      ))}
      {pending && (
        <Notice
          tone="warn"
          message={`Attempt ${pending.attempt} on ${pending.node} waits for a signature.`}
        >
          <LinkButton href={`#/jobs/${id}/${pending.spec}`}>Review</LinkButton>
          <Button variant="primary" onClick={() => void approve(pending)}>
            Approve…
          </Button>
        </Notice>
      )}
    </div>
  );
}
