import { useState } from 'preact/hooks';
import type { Recall } from '../../api/generated/requests';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { FailureNotice } from '../../kit/FailureNotice';
import { Field, Input, Select, TextArea } from '../../kit/Field';
import { FieldRow } from '../../records/FieldRow';
import { commaSeparated } from '../../records/record';
import { useAdd } from '../../records/useAdd';
import { useProjectOptions } from '../../records/useProjectOptions';
import { narrowing } from './filters';
import { RECALLS, SCOPES, TYPES } from './words';

/** It starts from the filters, so that the new note is in the list that is on screen. */
export function NewNote({ onClose }: { onClose: () => void }) {
  const filters = narrowing.peek();
  const [title, setTitle] = useState('');
  const [body, setBody] = useState('');
  const [type, setType] = useState(filters.type ?? 'memory');
  const [scope, setScope] = useState(filters.scope ?? (filters.project ? 'project' : 'default'));
  const [project, setProject] = useState(filters.project ?? 'none');
  const [recall, setRecall] = useState<Recall>('relevant');
  const [tags, setTags] = useState(filters.tag ?? '');
  const projects = useProjectOptions();

  const { add, error } = useAdd('knowledge');
  const submit = () =>
    add({
      title,
      body: body || null,
      type,
      recall,
      tag: commaSeparated(tags),
      ...(scope === 'project' ? { project } : { scope }),
    });

  const actions = (
    <Button variant="primary" type="submit">
      Add the note
    </Button>
  );
  return (
    <Dialog title="New note" wide onClose={onClose} onSubmit={submit} actions={actions}>
      <Field label="Title">
        <Input required dir="auto" value={title} onValue={setTitle} />
      </Field>
      <Field label="Text" hint="Markdown. [[A title]] links to another note.">
        <TextArea rows={7} dir="auto" value={body} onValue={setBody} />
      </Field>
      <FieldRow>
        <Field label="Type">
          <Select options={TYPES} value={type} onValue={setType} />
        </Field>
        <Field label="Recall">
          <Select options={RECALLS} value={recall} onValue={setRecall} />
        </Field>
        <Field label="Scope">
          <Select options={SCOPES} value={scope} onValue={setScope} />
        </Field>
        {scope === 'project' && (
          <Field label="Project">
            <Select options={projects} value={project} onValue={setProject} />
          </Field>
        )}
        <Field label="Tags">
          <Input placeholder="testing, ci" value={tags} onValue={setTags} />
        </Field>
      </FieldRow>
      <FailureNotice error={error} />
    </Dialog>
  );
}
