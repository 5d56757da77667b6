import { useState } from 'preact/hooks';
import type { Update } from '../../api/generated/replies';
import { connection } from '../../api/session';
import { Updates } from '../../errands/Updates';
import { Button } from '../../kit/Button';
import { Field, Input } from '../../kit/Field';
import { Notice } from '../../kit/Notice';
import { Segmented } from '../../kit/Segmented';
import { Spinner } from '../../kit/Spinner';
import { Sentence } from '../../kit/Text';
import { useSetUp } from './useSetUp';
import styles from './Wizard.module.css';

const PAIRING_CODE = /\b[0-9a-f]{4}(-[0-9a-f]{4}){3}\b/;

const WAYS = [
  { value: 'found', label: 'This is my first machine' },
  { value: 'join', label: 'Join my others' },
] as const;

const WORDING = {
  found: {
    ticket: 'Relay ticket (optional)',
    hint: 'From `agents-relay invite`. A relay holds changes for machines that are off, and cannot read them. You can add one later.',
    submit: 'Create',
  },
  join: {
    ticket: 'Ticket',
    hint: 'On a machine that approves, choose Pair a machine or run `agents node invite`.',
    submit: 'Join',
  },
};

export function Wizard({ name: suggested }: { name: string }) {
  const [way, setWay] = useState<'found' | 'join'>('found');
  const [name, setName] = useState(suggested);
  const [tickets, setTickets] = useState({ found: '', join: '' });
  const { updates, failure, start, abandon } = useSetUp();
  const wording = WORDING[way];

  function submit(event: Event) {
    event.preventDefault();
    const ticket = tickets[way].trim();
    void start(
      way === 'join' ? { kind: way, name, ticket } : { kind: way, name, relay: ticket || null },
    );
  }

  return (
    <main class={styles.wizard}>
      <form class={styles.sheet} onSubmit={submit}>
        <header class={styles.header}>
          <img src="icon.svg" alt="" width={36} height={36} />
          <h1>Set up this machine</h1>
          <p class="muted">
            Tasks, knowledge, messages and signed jobs, shared by all your machines.
          </p>
        </header>
        {connection.value === 'down' && (
          <Notice
            tone="warn"
            message="The command that served this page has ended."
            hint="Run `agents console` again."
          />
        )}
        {updates ? (
          <>
            <Progress updates={updates} />
            <Button onClick={abandon}>Back</Button>
          </>
        ) : (
          <>
            <Segmented label="How to begin" options={WAYS} value={way} onValue={setWay} />
            <Field label="Name" hint="What your other machines call this one.">
              <Input required spellcheck={false} value={name} onValue={setName} />
            </Field>
            <Field label={wording.ticket} hint={<Sentence>{wording.hint}</Sentence>}>
              <Input
                required={way === 'join'}
                spellcheck={false}
                value={tickets[way]}
                onValue={(ticket) => setTickets({ ...tickets, [way]: ticket })}
              />
            </Field>
            {failure && <Notice tone="bad" message={failure.message} hint={failure.hint} />}
            <Button variant="primary" type="submit">
              {wording.submit}
            </Button>
          </>
        )}
      </form>
    </main>
  );
}

function Progress({ updates }: { updates: Update[] }) {
  const last = updates.at(-1);
  const code = last?.type === 'note' && PAIRING_CODE.exec(last.text)?.[0];
  if (last?.type === 'command') return <Updates updates={updates} />;
  if (!code) return <Spinner label={last?.type === 'progress' ? last.text : 'Setting up'} />;
  return (
    <>
      <p>Check that the inviting machine shows this same code, and approve there.</p>
      <code class={styles.code}>{code}</code>
      <Spinner label="Waiting to be admitted" />
    </>
  );
}
