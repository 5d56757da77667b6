import { Plus } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import { useLive } from '../../api/queries';
import { Button } from '../../kit/Button';
import { Card } from '../../kit/Card';
import { Unread } from '../../kit/Empty';
import { Page, Section, View } from '../../kit/View';
import { navigate, type ViewProps } from '../../routes';
import { MachineRow } from './MachineRow';
import { invite } from './roster';
import { SyncSection } from './SyncSection';

/** A machine's load changes without anything entering the log. */
const SURVEY_MS = 10_000;

export function MachinesView({ id }: ViewProps) {
  // The list is there at once, while a survey waits for the other machines.
  const { data: machines, error } = useLive('node.list', {});
  const survey = useLive('node.survey', {}, { every: SURVEY_MS });

  useEffect(() => {
    if (id !== 'new') return;
    navigate('/machines', { replace: true });
    void invite();
  }, [id]);

  const members = machines?.filter((it) => !it.revoked).sort((a, b) => +b.this - +a.this);
  const revoked = machines?.filter((it) => it.revoked) ?? [];
  const pair = (
    <Button variant="primary" icon={Plus} onClick={() => void invite()}>
      Pair a machine
    </Button>
  );
  return (
    <View title="Machines" count={members?.length} actions={pair}>
      {members ? (
        <Page>
          <Section title="Your machines">
            <Card>
              {members.map((machine) => (
                <MachineRow
                  key={machine.node}
                  machine={machine}
                  presence={survey.data?.find((it) => it.node === machine.node)?.presence}
                />
              ))}
            </Card>
            {members.length === 1 && (
              <p class="muted">
                Pair a second machine to share tasks, knowledge and messages with it, and to run
                jobs there.
              </p>
            )}
          </Section>
          <SyncSection />
          {revoked.length > 0 && (
            <Section title="Revoked">
              <Card>
                {revoked.map((machine) => (
                  <MachineRow key={machine.node} machine={machine} />
                ))}
              </Card>
            </Section>
          )}
        </Page>
      ) : (
        <Unread error={error} />
      )}
    </View>
  );
}
