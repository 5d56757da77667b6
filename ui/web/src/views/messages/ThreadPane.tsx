import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Identity, Present } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Button } from '../../kit/Button';
import { Unread } from '../../kit/Empty';
import { Following } from '../../kit/Following';
import { useShortcuts } from '../../kit/shortcuts';
import { Pane } from '../../kit/View';
import { Composer } from './Composer';
import { wantedComposer } from './drafts';
import { MessageItem } from './MessageItem';
import styles from './ThreadPane.module.css';

const STEP = 100;

interface Props {
  /** Any message of the thread. It is the one that a reply answers. */
  opened: string;
  me?: Identity;
  members?: Present[];
  joinPrompt: ComponentChildren;
  onClose: () => void;
}

export function ThreadPane({ opened, me, members, joinPrompt, onClose }: Props) {
  const [limit, setLimit] = useState(STEP);
  const answered = useLive('message.show', { id: opened }).data;
  const { data: thread, error } = useLive(
    'message.history',
    { thread: opened, limit },
    { keepPrevious: true },
  );
  useShortcuts([{ keys: 'r', does: 'Reply', run: () => (wantedComposer.value = 'thread') }]);
  return (
    <Pane label="Thread" onClose={onClose}>
      {thread ? (
        <>
          <Following label="Messages of the thread" class={styles.thread}>
            {thread.length >= limit && (
              <Button class={styles.earlier} onClick={() => setLimit(limit + STEP)}>
                Show earlier messages
              </Button>
            )}
            {thread.map((message) => (
              <MessageItem key={message.id} message={message} me={me} />
            ))}
          </Following>
          {me ? answered && <Composer me={me} members={members} answered={answered} /> : joinPrompt}
        </>
      ) : (
        <Unread error={error} />
      )}
    </Pane>
  );
}
