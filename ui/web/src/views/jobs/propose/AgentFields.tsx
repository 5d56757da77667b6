import type { Proposal } from '../../../api/generated/requests';
import { useLive } from '../../../api/queries';
import { Field, Input, type Option, Select } from '../../../kit/Field';
import { tamed } from '../../../kit/Text';
import { AUTO } from '../MachineField';

interface Props {
  agents?: Option<string>[];
  draft: Proposal;
  edit: (change: Partial<Proposal>) => void;
}

export function AgentFields({ agents, draft, edit }: Props) {
  const none = { value: '', label: agents ? 'None is installed' : 'Asking the machines…' };
  const hint = agents?.length === 0 && 'Install one there, or run a shell command.';
  return (
    <>
      <Field label="Agent" hint={hint}>
        <Select
          disabled={!agents?.length}
          options={agents?.length ? agents : [none]}
          value={draft.provider ?? ''}
          onValue={(provider) => edit({ provider })}
        />
      </Field>
      <Field label="Model">
        <Input
          placeholder="The agent’s default"
          value={draft.model ?? ''}
          onValue={(model) => edit({ model })}
        />
      </Field>
    </>
  );
}

/** The agents that a machine has, those that are ready first. */
export function useAgents(machine: string): Option<string>[] | undefined {
  const survey = useLive('node.survey', {}).data;
  if (!survey) return undefined;

  // A machine that is off cannot say, and a job may wait for it. It probably has what the others have.
  const asked = survey.filter(({ name, presence }) => name === machine && presence);
  const isKnown = machine === AUTO || asked.length > 0;
  const installed = (asked.length > 0 ? asked : survey)
    .flatMap(({ presence }) => presence?.providers ?? [])
    .filter(({ program }) => program !== null);
  const ready = installed.filter((it) => it.logged_in && !it.problem).map(({ name }) => name);
  return [...new Set([...ready, ...installed.map(({ name }) => name)])].map((name) => ({
    value: name,
    label: tamed(name) + (isKnown && !ready.includes(name) ? ' (not ready)' : ''),
  }));
}
