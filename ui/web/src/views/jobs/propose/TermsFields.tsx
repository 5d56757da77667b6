import type { Mode, Proposal, Sandbox } from '../../../api/generated/requests';
import { Field, Input, type Option, Select } from '../../../kit/Field';
import { Notice } from '../../../kit/Notice';
import styles from './ProposeDialog.module.css';

const MODES: Option<Mode>[] = [
  { value: 'auto', label: 'Ask only to reach outside the sandbox' },
  { value: 'ask', label: 'Ask before each edit and command' },
  { value: 'plan', label: 'Only read and plan' },
];

const SANDBOXES: (Option<Sandbox> & { danger?: string })[] = [
  { value: 'offline', label: 'No network' },
  { value: 'fenced', label: 'Allowed hosts only' },
  {
    value: 'networked',
    label: 'Open network (dangerous)',
    danger: 'The job can reach all that its machine can, and send the repository anywhere.',
  },
  {
    value: 'waived',
    label: 'No sandbox (dangerous)',
    danger: 'The job can read and change all that you can on its machine, including your keys.',
  },
];

interface Props {
  isAgent: boolean;
  draft: Proposal;
  edit: (change: Partial<Proposal>) => void;
}

/** What a job may do, and for how long. */
export function TermsFields({ isAgent, draft, edit }: Props) {
  const danger = SANDBOXES.find(({ value }) => value === draft.sandbox)?.danger;
  return (
    <>
      <Field label="Sandbox">
        <Select
          options={SANDBOXES}
          value={draft.sandbox}
          onValue={(sandbox) => edit({ sandbox })}
        />
      </Field>
      <Field label="Time limit">
        <Input
          placeholder="The default, or such as 30m"
          value={draft.time_limit ?? ''}
          onValue={(time_limit) => edit({ time_limit })}
        />
      </Field>
      {danger && <Notice tone="bad" message={danger} class={styles.danger} />}
      {isAgent && (
        <>
          <Field label="Permissions">
            <Select options={MODES} value={draft.mode} onValue={(mode) => edit({ mode })} />
          </Field>
          <Field label="Cost limit">
            <Input
              inputMode="decimal"
              placeholder="None, or US dollars"
              value={draft.max_cost ?? ''}
              onValue={(max_cost) => edit({ max_cost })}
            />
          </Field>
        </>
      )}
    </>
  );
}
