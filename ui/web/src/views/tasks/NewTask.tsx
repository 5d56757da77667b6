import type { Priority } from '../../api/generated/requests';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { FailureNotice } from '../../kit/FailureNotice';
import { Field, Input, Select, TextArea } from '../../kit/Field';
import { useFormDraft } from '../../kit/useFormDraft';
import { FieldRow } from '../../records/FieldRow';
import { commaSeparated, optionsOf } from '../../records/record';
import { useAdd } from '../../records/useAdd';
import { useProjectOptions } from '../../records/useProjectOptions';
import { narrowing } from './filters';
import { PRIORITIES } from './words';

type Fields = Record<'title' | 'body' | 'due' | 'project' | 'labels', string> & {
  priority: Priority;
};

/** It starts from the filters, so that the new task is in the list that is on screen. */
export function NewTask({ onClose }: { onClose: () => void }) {
  const filters = narrowing.peek();
  const draft = useFormDraft<Fields>('new task');
  const [title, setTitle] = draft.field('title', '');
  const [body, setBody] = draft.field('body', '');
  const [due, setDue] = draft.field('due', '');
  const [priority, setPriority] = draft.field('priority', filters.priority ?? 'normal');
  const [project, setProject] = draft.field('project', filters.project ?? 'none');
  const [labels, setLabels] = draft.field('labels', filters.label ?? '');
  const projects = useProjectOptions();

  const { add, error } = useAdd('task', draft.discard);
  const submit = () =>
    add({
      title,
      body: body || null,
      due: due.trim() || null,
      priority: priority === 'normal' ? null : priority,
      project,
      label: commaSeparated(labels),
    });

  const actions = (
    <Button variant="primary" type="submit">
      Add the task
    </Button>
  );
  return (
    <Dialog
      title="New task"
      wide
      draft={draft}
      onClose={onClose}
      onSubmit={submit}
      actions={actions}
    >
      <Field label="Title">
        <Input required dir="auto" value={title} onValue={setTitle} />
      </Field>
      <Field label="Description">
        <TextArea placeholder="Markdown" dir="auto" value={body} onValue={setBody} />
      </Field>
      <FieldRow>
        <Field label="Priority">
          <Select options={optionsOf(PRIORITIES)} value={priority} onValue={setPriority} />
        </Field>
        <Field label="Due">
          <Input placeholder="tomorrow 14:00" value={due} onValue={setDue} />
        </Field>
        <Field label="Project">
          <Select options={projects} value={project} onValue={setProject} />
        </Field>
        <Field label="Labels">
          <Input placeholder="bug, ci" value={labels} onValue={setLabels} />
        </Field>
      </FieldRow>
      <FailureNotice error={error} />
    </Dialog>
  );
}
