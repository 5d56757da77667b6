import { useId, useLayoutEffect, useState } from 'preact/hooks';
import type { Mention } from '../api/generated/replies';
import { useLive } from '../api/queries';
import { FailureNotice } from '../kit/FailureNotice';
import { Input } from '../kit/Field';
import { Modal } from '../kit/Modal';
import { Text } from '../kit/Text';
import { useDebounced } from '../kit/useDebounced';
import { MentionMark } from './Mentions';
import styles from './Picker.module.css';
import { type Kind, NOUNS } from './record';
import type { Save } from './write';

const MOST = 20;

interface Props {
  label: string;
  kind: Kind;
  /** The ids of those not to offer. */
  except: string[];
  /** If it fails, as for a loop, the picker says why and stays open. */
  onPick: Save;
  onClose: () => void;
}

/** Chooses a task or a note by searching for it. */
export function Picker({ label, kind, except, onPick, onClose }: Props) {
  const id = useId();
  const [typed, setTyped] = useState('');
  const [wanted, setCursor] = useState(0);
  const [error, setError] = useState<Error>();
  const { found, isCurrent } = useCandidates(kind, typed.trim());
  const choices = found.filter((record) => !except.includes(record.id));
  const cursor = Math.min(wanted, choices.length - 1);

  useLayoutEffect(() => {
    document.getElementById(`${id}-${cursor}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, cursor]);

  const pick = (choice?: Mention) => choice && void onPick(choice.id).then(onClose, setError);

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === 'ArrowDown') setCursor(cursor + 1);
    else if (event.key === 'ArrowUp') setCursor(Math.max(0, cursor - 1));
    // What is listed may still be the answer to earlier words.
    else if (event.key === 'Enter' && isCurrent) pick(choices[cursor]);
    else return;
    event.preventDefault();
  }

  return (
    <Modal label={label} fleeting onClose={onClose}>
      <div class={styles.picker}>
        <h2>{label}</h2>
        <Input
          role="combobox"
          aria-label={`Search ${NOUNS[kind]}s`}
          aria-expanded={choices.length > 0}
          aria-controls={id}
          aria-activedescendant={cursor < 0 ? undefined : `${id}-${cursor}`}
          placeholder={`Search ${NOUNS[kind]}s`}
          value={typed}
          onValue={(text) => {
            setTyped(text);
            setCursor(0);
            setError(undefined);
          }}
          onKeyDown={onKeyDown}
        />
        <FailureNotice error={error} />
        <ul id={id} role="listbox" aria-label="Results" hidden={!choices.length}>
          {choices.map((choice, index) => (
            <li
              key={choice.id}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === cursor}
              onPointerMove={() => setCursor(index)}
              onClick={() => pick(choice)}
            >
              <MentionMark {...choice} />
              <Text class="truncate">{choice.title}</Text>
            </li>
          ))}
        </ul>
        {!choices.length && isCurrent && <p class="muted">No other {NOUNS[kind]} was found.</p>}
      </div>
    </Modal>
  );
}

/** What has the words, or before any are typed the top of the list. */
function useCandidates(kind: Kind, typed: string): { found: Mention[]; isCurrent: boolean } {
  const query = useDebounced(typed);
  const top = useLive(`${kind}.window`, { filter: {}, offset: 0, limit: MOST });
  const hits = useLive(
    'search',
    { kind, query, limit: MOST },
    { enabled: !!query, keepPrevious: true },
  );
  const rows = top.data?.rows.map(({ id, title, status }) => ({ id, kind, title, status }));
  const found = query ? hits.data : rows;
  return {
    found: found ?? [],
    isCurrent: !!found && query === typed && !(query && hits.isPlaceholderData),
  };
}
