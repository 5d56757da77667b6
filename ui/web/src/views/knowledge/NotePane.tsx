import type { KnowledgeDetail } from '../../api/generated/replies';
import { capitalized } from '../../kit/format';
import { Notice } from '../../kit/Notice';
import { Body } from '../../records/Body';
import { Conflicts } from '../../records/Conflicts';
import { Earlier } from '../../records/Earlier';
import { InlineTitle } from '../../records/InlineText';
import { RecordPane } from '../../records/RecordPane';
import { amendNote } from './amendNote';
import { NoteActions } from './NoteActions';
import { NoteLinks } from './NoteLinks';
import { NoteProperties } from './NoteProperties';
import { labelOf, RECALLS, SCOPES, STATES } from './words';

export function NotePane(props: { id: string; revision?: string; onClose: () => void }) {
  return (
    <RecordPane
      kind="knowledge"
      {...props}
      actions={(note) => <NoteActions note={note} />}
      latest={(note) => <Latest note={note} />}
      earlier={(note) => <Earlier kind="knowledge" record={note} facts={factsOf(note)} />}
    />
  );
}

function Latest({ note }: { note: KnowledgeDetail }) {
  return (
    <>
      <Standing note={note} />
      <Conflicts kind="knowledge" record={note} />
      <InlineTitle value={note.title} onSave={(title) => amendNote(note.id, { title })} />
      <NoteProperties note={note} />
      <Body label="Text" record={note} onSave={(edit) => amendNote(note.id, edit)} />
      <NoteLinks note={note} />
    </>
  );
}

function Standing({ note: { status, reason, confirmed } }: { note: KnowledgeDetail }) {
  if (status !== 'active') {
    const message = `This note is ${status}, so no agent is told it.`;
    return <Notice tone="neutral" message={message} hint={reason} />;
  }
  if (!confirmed) return null;
  return <Notice tone="good" message="Confirmed with your signature. Any edit ends that." />;
}

function factsOf(note: KnowledgeDetail) {
  return {
    Status: capitalized(note.status),
    Type: capitalized(note.type),
    Recall: labelOf(RECALLS, note.recall),
    Scope: labelOf(SCOPES, note.scope),
    Project: note.project,
    Authority: capitalized(note.authority),
    Source: note.source,
    Severity: note.severity && capitalized(note.severity),
    State: labelOf(STATES, note.state),
    Reason: note.reason,
    Tags: note.tags.join(', '),
    Paths: note.paths.join(', '),
  };
}
