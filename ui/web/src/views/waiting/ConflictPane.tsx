import { GitBranch } from 'lucide-preact';
import type { Dispute } from '../../api/generated/replies';
import { useAction } from '../../api/useAction';
import { Button, LinkButton } from '../../kit/Button';
import { Card, CardRow } from '../../kit/Card';
import { Command } from '../../kit/Command';
import { shortId } from '../../kit/format';
import { Text } from '../../kit/Text';
import { Page, Pane, Section } from '../../kit/View';
import { hrefOf } from '../../routes';
import styles from './Waiting.module.css';

export function ConflictPane({ dispute, onClose }: { dispute: Dispute; onClose: () => void }) {
  const href = hrefOf(dispute.kind, dispute.id);
  const toRecord = href && (
    <LinkButton variant="ghost" href={href}>
      Open the {dispute.kind === 'task' ? 'task' : 'note'}
    </LinkButton>
  );
  return (
    <Pane label="Conflict" actions={toRecord} onClose={onClose}>
      <Page>
        <div class={styles.lead}>
          <h2 class={styles.record}>
            <Text>{dispute.title}</Text>
          </h2>
          <p class="muted">
            Machines that were apart <Trouble {...dispute} />.
          </p>
        </div>
        {dispute.problem === 'values' ? <Values {...dispute} /> : <Tangle {...dispute} />}
      </Page>
    </Pane>
  );
}

function Trouble({ problem, field }: Dispute) {
  const name = (
    <strong>
      <Text>{field.replaceAll('_', ' ')}</Text>
    </strong>
  );
  if (problem === 'values')
    return <>changed its {name} in different ways. Choose the one to keep</>;
  if (problem === 'cycle') return <>made a cycle of {name}. Removing one link of it settles that</>;
  return <>gave several records the same {name}. Changing all but one settles that</>;
}

function Values({ kind, id, field, values }: Dispute) {
  const settle = useAction('record.settle');
  return (
    <Card>
      {values.map((value, index) => (
        <CardRow
          key={index}
          icon={<GitBranch aria-hidden class="muted" />}
          title={value === null ? <em>No value</em> : <Text class={styles.value}>{value}</Text>}
          aside={
            <Button
              disabled={settle.isPending}
              onClick={() => settle.mutate({ kind, id, field, value })}
            >
              Keep this
            </Button>
          }
        >
          {index === 0 && field !== 'body' && 'Shown until you choose'}
        </CardRow>
      ))}
    </Card>
  );
}

/** For a cycle or a duplicate, the values are the ids of the records concerned. */
function Tangle(dispute: Dispute) {
  const ids = dispute.values.filter((id) => id !== null);
  return (
    <>
      <Card>
        {ids.map((id) => {
          const href = hrefOf(dispute.kind, id);
          return (
            <CardRow
              key={id}
              icon={<GitBranch aria-hidden class="muted" />}
              title={<code>{shortId(id)}</code>}
              aside={href && <LinkButton href={href}>Open</LinkButton>}
            />
          );
        })}
      </Card>
      <Section title="From a terminal">
        <Command text={`agents ${remedy(dispute)}`} />
      </Section>
    </>
  );
}

function remedy({ problem, kind, field, id: whole }: Dispute) {
  const id = shortId(whole);
  if (kind === 'project') return `project describe ${id} --name NAME`;
  if (kind === 'team') return `team rename ${id} NAME`;
  if (kind === 'knowledge') return `knowledge restore ${id}`;
  if (problem === 'duplicate') return `task edit ${id} --ref REF`;
  return `task edit ${id} ${field === 'parent' ? '--parent none' : '--unblock ID'}`;
}
