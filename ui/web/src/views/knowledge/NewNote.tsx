import type { Recall, Scope, Type } from '../../api/generated/requests';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { FailureNotice } from '../../kit/FailureNotice';
import { Field, Input, Select, TextArea } from '../../kit/Field';
import { useFormDraft } from '../../kit/useFormDraft';
import { FieldRow } from '../../records/FieldRow';
import { commaSeparated } from '../../records/record';
import { useAdd } from '../../records/useAdd';
import { useProjectOptions } from '../../records/useProjectOptions';
import { narrowing } from './filters';
import { RECALLS, SCOPES, TYPES } from './words';

type Fields = Record<'title' | 'body' | 'project' | 'tags', string> & {
  type: Type;
  scope: Scope;
  recall: Recall;
};

/** It starts from the filters, so that the new note is in the list that is on screen. */
export function NewNote({ onClose }: { onClose: () => void }) {
  const filters = narrowing.peek();
  const draft = useFormDraft<Fields>('new knowledge');
  const [title, setTitle] = draft.field('title', '');
  const [body, setBody] = draft.field('body', '');
  const [type, setType] = draft.field('type', filters.type ?? 'memory');
  const [scope, setScope] = draft.field(
    'scope',
    filters.scope ?? (filters.project ? 'project' : 'default'),
  );
  const [project, setProject] = draft.field('project', filters.project ?? 'none');
  const [recall, setRecall] = draft.field('recall', 'relevant');
  const [tags, setTags] = draft.field('tags', filters.tag ?? '');
  const projects = useProjectOptions();

  const { add, error } = useAdd('knowledge', draft.discard);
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
    <Dialog
      title="New note"
      wide
      draft={draft}
      onClose={onClose}
      onSubmit={submit}
      actions={actions}
    >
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
