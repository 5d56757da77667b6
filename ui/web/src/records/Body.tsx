import { Pencil } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button, IconButton } from '../kit/Button';
import { FailureNotice } from '../kit/FailureNotice';
import { TextArea } from '../kit/Field';
import { Markdown } from '../kit/Markdown';
import { Notice } from '../kit/Notice';
import { useShortcuts } from '../kit/shortcuts';
import { Section } from '../kit/View';
import styles from './Body.module.css';
import { type Draft, useDraft } from './drafts';
import type { Detail } from './record';
import { linkResolver } from './wikiLinks';
import type { Save } from './write';

const [FEWEST_ROWS, MOST_ROWS] = [6, 24];

interface Props {
  label: string;
  record: Detail;
  onSave: Save<{ body: string; revision: string }>;
}

/** A record's Markdown. An edit names the revision that it began from, so the daemon can merge it. */
export function Body({ label, record, onSave }: Props) {
  const { draft, current, set, type, discard, submit } = useDraft('body');
  const section = useRef<HTMLDivElement>(null);
  const latest = { text: record.body, revision: record.revision };
  const edit = () => set(current() ?? { text: record.body, base: latest });
  const isEditing = !!draft;
  const editLabel = `Edit the ${label.toLowerCase()}`;
  useShortcuts([{ keys: 'e', does: editLabel, run: edit }]);

  const wasEditing = useRef(isEditing);
  useLayoutEffect(() => {
    if (wasEditing.current === isEditing) return;
    wasEditing.current = isEditing;
    section.current?.querySelector<HTMLElement>(isEditing ? 'textarea' : 'button')?.focus();
  }, [isEditing]);

  function save(revision = current()?.base?.revision ?? record.revision) {
    void submit(({ text }) => onSave({ body: text, revision }), section.current);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) save();
    else if (event.key === 'Escape' && !isChanged(current())) discard();
  }

  const isOvertaken = !!draft && !draft.saving && draft.base?.text !== record.body;
  const text = <Markdown text={record.body} resolve={linkResolver(record)} />;
  return (
    <div ref={section}>
      <Section
        title={label}
        actions={!draft && <IconButton icon={Pencil} label={editLabel} onClick={edit} />}
      >
        {!draft && (record.body ? text : <p class="muted">Nothing is written yet.</p>)}
        {draft && (
          <>
            <TextArea
              aria-label={`${label} in Markdown`}
              dir="auto"
              rows={rowsFor(draft.text)}
              readOnly={!!draft.saving}
              class={styles.editor}
              value={draft.text}
              onValue={type}
              onKeyDown={onKeyDown}
            />
            <FailureNotice error={draft.error} />
            {isOvertaken && !draft.error && (
              <Notice tone="accent" message="This was changed meanwhile. Saving merges the two." />
            )}
            {isOvertaken && draft.error && (
              <figure class={styles.theirs}>
                <figcaption>What it says now</figcaption>
                {text}
                <Button onClick={() => save(record.revision)}>Replace this with my text</Button>
              </figure>
            )}
            <div class={styles.actions}>
              <span class="muted">Markdown. [[A title]] links to a note.</span>
              <Button onClick={discard}>{isChanged(draft) ? 'Discard' : 'Cancel'}</Button>
              <Button variant="primary" onClick={() => save()}>
                Save
              </Button>
            </div>
          </>
        )}
      </Section>
    </div>
  );
}

function isChanged(draft?: Draft) {
  return draft?.text !== draft?.base?.text;
}

function rowsFor(text: string) {
  return Math.min(Math.max(text.split('\n').length + 2, FEWEST_ROWS), MOST_ROWS);
}
