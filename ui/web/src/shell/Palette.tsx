import { Search } from 'lucide-preact';
import { useId, useLayoutEffect, useState } from 'preact/hooks';
import { Keys } from '../kit/Keys';
import { Modal } from '../kit/Modal';
import { Text } from '../kit/Text';
import styles from './Palette.module.css';
import { type Choice, useChoices } from './useChoices';

export function Palette({ onClose }: { onClose: () => void }) {
  const id = useId();
  const [typed, setTyped] = useState('');
  const [wanted, setCursor] = useState(0);
  const { choices, isSearching } = useChoices(typed.trim());
  const cursor = Math.min(wanted, choices.length - 1);

  useLayoutEffect(() => {
    document.getElementById(`${id}-${cursor}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, cursor]);

  function choose(choice?: Choice) {
    if (!choice) return;
    onClose();
    choice.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === 'ArrowDown') setCursor((cursor + 1) % (choices.length || 1));
    else if (event.key === 'ArrowUp') setCursor(Math.max(0, (cursor || choices.length) - 1));
    else if (event.key === 'Enter') choose(choices[cursor]);
    else if (event.key === 'k' && (event.ctrlKey || event.metaKey)) onClose();
    else return;
    event.preventDefault();
  }

  return (
    <Modal label="Command palette" fleeting class={styles.palette} onClose={onClose}>
      <div class={styles.query}>
        <Search aria-hidden />
        <input
          role="combobox"
          aria-label="Search, or run a command"
          aria-expanded={choices.length > 0}
          aria-controls={id}
          aria-activedescendant={cursor < 0 ? undefined : `${id}-${cursor}`}
          placeholder="Search tasks, notes and messages, or run a command"
          autocomplete="off"
          spellcheck={false}
          value={typed}
          onInput={(event) => {
            setTyped(event.currentTarget.value);
            setCursor(0);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <ul
        id={id}
        role="listbox"
        aria-label="Results"
        hidden={!choices.length}
        class={styles.choices}
      >
        {choices.map((choice, index) => (
          <li
            key={index}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === cursor}
            onPointerMove={() => setCursor(index)}
            onClick={() => choose(choice)}
          >
            <choice.icon aria-hidden />
            <Text class="truncate">{choice.label}</Text>
            {choice.detail && <Text class={`truncate ${styles.detail}`}>{choice.detail}</Text>}
            {choice.keys && <Keys keys={choice.keys} />}
          </li>
        ))}
      </ul>
      {!choices.length && (
        <p role="status" class={styles.nothing}>
          {isSearching ? 'Searching…' : 'Nothing has these words.'}
        </p>
      )}
    </Modal>
  );
}
