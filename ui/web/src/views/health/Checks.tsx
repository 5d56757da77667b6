import { useMutation } from '@tanstack/preact-query';
import { CircleCheck, CircleMinus, CircleX, Stethoscope } from 'lucide-preact';
import type { Check } from '../../api/generated/replies';
import { here } from '../../api/prefix';
import { runErrand } from '../../errands/run';
import { StatusIcon } from '../../kit/Badge';
import { Button } from '../../kit/Button';
import { Card, CardRow } from '../../kit/Card';
import { capitalized } from '../../kit/format';
import { Spinner } from '../../kit/Spinner';
import { Sentence, Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import { toastFailure } from '../../kit/toast';
import { Section } from '../../kit/View';
import styles from './Checks.module.css';

/** In the order in which they are listed. */
const VERDICTS = [
  { icon: CircleX, tone: 'bad', label: 'Failed' },
  { icon: CircleMinus, tone: 'warn', label: 'Optional, and not met' },
  { icon: CircleCheck, tone: 'good', label: 'Passed' },
] as const;

/** They verify the whole log, so they run only when asked. */
export function Checks() {
  const doctor = useMutation({ mutationFn: runDoctor, onError: toastFailure });
  const actions = (
    <>
      {doctor.data && (
        <span class="muted">
          Checked <Time at={doctor.submittedAt} />
        </span>
      )}
      <Button icon={Stethoscope} disabled={doctor.isPending} onClick={() => doctor.mutate()}>
        Run the checks
      </Button>
    </>
  );
  return (
    <Section title="Checks" actions={actions}>
      {doctor.isPending ? (
        <Spinner label="Checking. A long log takes a while" />
      ) : doctor.data ? (
        <Card>
          {doctor.data
            .toSorted((a, b) => rank(a) - rank(b))
            .map((check, index) => (
              <CheckRow key={index} {...check} />
            ))}
        </Card>
      ) : (
        <p class="muted">
          They verify every entry of the log, try the relays and the sandbox, and give a fix for
          each failure. In a terminal, that is <code>{here('agents doctor')}</code>.
        </p>
      )}
    </Section>
  );
}

function CheckRow(check: Check) {
  const title = (
    <>
      <Text class={styles.name}>{capitalized(check.check)}</Text>
      <Text class={styles.detail}>{check.detail}</Text>
    </>
  );
  return (
    <CardRow icon={<StatusIcon {...VERDICTS[rank(check)]} />} title={title}>
      {!check.ok && check.fix && (
        <p class={styles.fix}>
          <strong>Fix:</strong> <Sentence>{check.fix}</Sentence>
        </p>
      )}
    </CardRow>
  );
}

function rank({ ok, optional }: Check) {
  return ok ? 2 : optional ? 1 : 0;
}

async function runDoctor(): Promise<Check[]> {
  let checks: Check[] | undefined;
  try {
    await runErrand({ errand: { kind: 'doctor' } }, (update) => {
      if (update.type === 'value') checks = update.value as Check[];
    });
  } catch (error) {
    // The errand fails when a check does, and then the list says it better.
    if (!checks) throw error;
  }
  return checks ?? [];
}
