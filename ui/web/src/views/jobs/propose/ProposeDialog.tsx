import type { Proposal } from '../../../api/generated/requests';
import { useLive } from '../../../api/queries';
import { Button } from '../../../kit/Button';
import { Dialog } from '../../../kit/Dialog';
import { Field, Input, TextArea } from '../../../kit/Field';
import { Notice } from '../../../kit/Notice';
import { Segmented } from '../../../kit/Segmented';
import { Spinner } from '../../../kit/Spinner';
import { Text } from '../../../kit/Text';
import { useFormDraft } from '../../../kit/useFormDraft';
import { navigate } from '../../../routes';
import { AUTO, MachineField } from '../MachineField';
import { useProposing } from '../useProposing';
import { AgentFields, useAgents } from './AgentFields';
import styles from './ProposeDialog.module.css';
import { TermsFields } from './TermsFields';

const KINDS = [
  { value: 'agent', label: 'Agent' },
  { value: 'command', label: 'Shell command' },
] as const;

/** With a `task`, the job reports to it, and its words are the prompt to start from. */
export function ProposeDialog({ task: taskId }: { task?: string }) {
  const form = useFormDraft<Proposal & { runs: 'agent' | 'command' }>(`propose ${taskId ?? ''}`);
  const { runs: kind = 'agent', ...edits } = form.edits;
  const { edit } = form;
  const { data: task, error } = useLive('task.show', { id: taskId ?? '' }, { enabled: !!taskId });
  const agents = useAgents(edits.node ?? AUTO);
  const title = 'Propose a job';
  const { isBusy, propose } = useProposing(title, ({ id }) => {
    form.discard();
    navigate(`/jobs/${id}`, { replace: true });
  });

  const isAgent = kind === 'agent';
  const draft: Proposal = {
    node: AUTO,
    mode: 'auto',
    sandbox: 'fenced',
    task: task?.id,
    text: task && isAgent ? `${task.title}\n\n${task.body}`.trim() : '',
    ...edits,
    provider: (agents?.find(({ value }) => value === edits.provider) ?? agents?.[0])?.value,
  };

  function submit() {
    const given = (text?: string | null) => text?.trim() || null;
    propose({
      kind: 'propose',
      ...draft,
      repo: given(draft.repo),
      time_limit: given(draft.time_limit),
      provider: isAgent ? draft.provider : null,
      model: isAgent ? given(draft.model) : null,
      max_cost: isAgent ? given(draft.max_cost) : null,
    });
  }

  // With no agent named, the daemon would take the prompt for a command.
  const lacksAgent = isAgent && !draft.provider;
  const action = (
    <Button variant="primary" type="submit" disabled={isBusy || lacksAgent}>
      Propose
    </Button>
  );
  return (
    <Dialog
      wide
      title={title}
      draft={form}
      onClose={() => navigate('/jobs', { replace: true })}
      onSubmit={submit}
      actions={action}
    >
      {error && <Notice tone="warn" message={error.message} />}
      <div class={styles.kind}>
        <Segmented
          label="What runs"
          options={KINDS}
          value={kind}
          onValue={(runs) => edit({ runs })}
        />
        {task && (
          <span class="muted truncate">
            Reports to <Text>{task.title}</Text>
          </span>
        )}
      </div>
      <Field label={isAgent ? 'Prompt' : 'Command'}>
        <TextArea
          required
          autofocus
          spellcheck={isAgent}
          class={isAgent ? undefined : styles.command}
          placeholder={isAgent ? 'Fix the flaky login test' : 'cargo test'}
          value={draft.text}
          onValue={(text) => edit({ text })}
        />
      </Field>
      <div class={styles.fields}>
        <Field label="Repository" hint="A folder on this machine. The job gets a copy.">
          <Input
            placeholder="None, or such as ~/code/app"
            value={draft.repo ?? ''}
            onValue={(repo) => edit({ repo })}
          />
        </Field>
        <MachineField value={draft.node} onValue={(node) => edit({ node })} />
        {isAgent && <AgentFields agents={agents} draft={draft} edit={edit} />}
        <TermsFields isAgent={isAgent} draft={draft} edit={edit} />
      </div>
      {isBusy && <Spinner label="Getting the job ready to sign" />}
    </Dialog>
  );
}
