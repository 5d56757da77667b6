import type { Knowledge } from '../../api/generated/replies';
import { Chips } from '../../records/Chips';
import { InlineChoice } from '../../records/InlineChoice';
import { InlineText } from '../../records/InlineText';
import { Properties, Property } from '../../records/Properties';
import { optionsOf, orNone } from '../../records/record';
import { useProjectOptions } from '../../records/useProjectOptions';
import { amendNote } from './amendNote';
import { RECALLS, SCOPES, SEVERITIES, STATES, TYPES } from './words';

const AUTHORITIES = optionsOf(['user', 'inferred'] as const);
const NO_SEVERITY = { value: 'none', label: 'None' } as const;

export function NoteProperties({ note }: { note: Knowledge }) {
  const { id } = note;
  const projects = useProjectOptions();
  // Choosing a project is what gives a note that scope.
  const scopes = SCOPES.filter(({ value }) => value !== 'project' || note.project);
  return (
    <Properties>
      <InlineChoice
        label="Type"
        value={note.type}
        options={TYPES}
        onSave={(type) => amendNote(id, { type })}
      />
      <InlineChoice
        label="Recall"
        value={note.recall}
        options={RECALLS}
        onSave={(recall) => amendNote(id, { recall })}
      />
      <InlineChoice
        label="Scope"
        value={note.scope}
        options={scopes}
        onSave={(scope) => amendNote(id, { scope })}
      />
      <InlineChoice
        label="Project"
        value={note.project ?? 'none'}
        options={projects}
        onSave={(project) => amendNote(id, { project })}
      />
      <InlineChoice
        label="Authority"
        value={note.authority}
        options={AUTHORITIES}
        onSave={(authority) => amendNote(id, { authority })}
      />
      <InlineText
        label="Source"
        value={note.source}
        onSave={(source) => amendNote(id, { source: orNone(source) })}
      />
      {(note.type === 'review' || note.severity) && <Finding note={note} />}
      <Property name="Tags" wide>
        <Chips
          noun="tag"
          values={note.tags}
          onAdd={(tag) => amendNote(id, { tag: [tag] })}
          onRemove={(tag) => amendNote(id, { untag: [tag] })}
        />
      </Property>
      <Property name="Paths" wide>
        <Chips
          noun="path"
          values={note.paths}
          onAdd={(path) => amendNote(id, { paths: [path] })}
          onRemove={(path) => amendNote(id, { remove_paths: [path] })}
        />
      </Property>
    </Properties>
  );
}

/** A review becomes a finding by getting a severity, and then stays one. */
function Finding({ note: { id, severity, state, reason } }: { note: Knowledge }) {
  return (
    <>
      <InlineChoice
        label="Severity"
        value={severity ?? 'none'}
        options={severity ? SEVERITIES : [NO_SEVERITY, ...SEVERITIES]}
        onSave={(chosen) => amendNote(id, { severity: chosen === 'none' ? null : chosen })}
      />
      {state && (
        <InlineChoice
          label="State"
          value={state}
          options={STATES}
          onSave={(state) => amendNote(id, { state })}
        />
      )}
      {state && state !== 'open' && (
        <InlineText
          wide
          label="Reason"
          value={reason}
          onSave={(reason) => amendNote(id, { reason: orNone(reason) })}
        />
      )}
    </>
  );
}
