import { useState } from 'preact/hooks';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { FailureNotice } from '../../kit/FailureNotice';
import { Field, Input, Select, TextArea } from '../../kit/Field';
import { FieldRow } from '../../records/FieldRow';
import { commaSeparated, optionsOf } from '../../records/record';
import { useAdd } from '../../records/useAdd';
import { useProjectOptions } from '../../records/useProjectOptions';
import { narrowing } from './filters';
import { PRIORITIES } from './words';

/** It starts from the filters, so that the new task is in the list that is on screen. */
export function NewTask({ onClose }: { onClose: () => void }) {
  const filters = narrowing.peek();
  const [title, setTitle] = useState('');
  const [body, setBody] = useState('');
  const [due, setDue] = useState('');
  const [priority, setPriority] = useState(filters.priority ?? 'normal');
  const [project, setProject] = useState(filters.project ?? 'none');
  const [labels, setLabels] = useState(filters.label ?? '');
  const projects = useProjectOptions();

  const { add, error } = useAdd('task');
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
    <Dialog title="New task" wide onClose={onClose} onSubmit={submit} actions={actions}>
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
