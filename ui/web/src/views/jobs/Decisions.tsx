import { Ban, Check, CircleSlash, Clock, type LucideIcon } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { StatusIcon } from '../../kit/Badge';
import { Button } from '../../kit/Button';
import { Card, CardRow } from '../../kit/Card';
import { capitalized } from '../../kit/format';
import { Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import type { Tone } from '../../kit/tone';
import { Section } from '../../kit/View';

const FIRST = 5;
const LOOKS: Record<string, [LucideIcon, Tone]> = {
  allowed: [Check, 'good'],
  denied: [Ban, 'bad'],
  waiting: [Clock, 'warn'],
};

/** What became of each use of a tool, the latest first. */
export function Decisions({ job }: { job: Job }) {
  const [limit, setLimit] = useState(FIRST);
  const args = { job: job.id, limit: limit + 1 };
  const decisions = useLive('request.decisions', args, { keepPrevious: true }).data;
  if (!decisions?.length) return null;

  const more = decisions.length > limit && (
    <Button variant="ghost" onClick={() => setLimit(limit * 4)}>
      Show earlier
    </Button>
  );
  return (
    <Section title="Decisions" actions={more}>
      <Card>
        {decisions
          .slice(-limit)
          .reverse()
          .map(({ outcome, by, detail, tool, gist, at }, index) => {
            const [icon, tone] = LOOKS[outcome] ?? [CircleSlash, 'neutral'];
            const verdict = capitalized(by ? `${outcome} by ${by}` : outcome);
            return (
              <CardRow
                key={index}
                icon={<StatusIcon icon={icon} tone={tone} label={capitalized(outcome)} />}
                title={
                  <>
                    <Text>{tool}</Text>
                    <code>
                      <Text>{gist}</Text>
                    </code>
                  </>
                }
                aside={<Time at={at} class="muted" />}
              >
                <Text>{detail ? `${verdict}: ${detail}` : verdict}</Text>
              </CardRow>
            );
          })}
      </Card>
    </Section>
  );
}
