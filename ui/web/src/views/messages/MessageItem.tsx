import clsx from 'clsx';
import { CornerDownRight, Reply } from 'lucide-preact';
import { useState } from 'preact/hooks';
import type { Identity, Message } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Button, IconButton } from '../../kit/Button';
import { Markdown } from '../../kit/Markdown';
import { tamed, Text } from '../../kit/Text';
import { Time } from '../../kit/Time';
import { Unsynced } from '../../kit/Unsynced';
import { Links } from './Links';
import styles from './MessageItem.module.css';
import { ReceiptMark, Receipts } from './Receipts';
import { isUnreadBy, recipientsOf } from './teams';

/** How many characters of a body `message.window` gives. */
const PREVIEW = 4000;

interface Props {
  message: Message;
  me?: Identity;
  /** Opens its thread. Without it, this is in the thread already. */
  onReply?: (message: Message) => void;
}

export function MessageItem({ message, me, onReply }: Props) {
  const { id, from, machine, at, body, reply_to } = message;
  const [wantsWhole, setWantsWhole] = useState(false);
  const whole = useLive('message.show', { id }, { enabled: wantsWhole }).data;
  const isCut = !!onReply && !whole && body.length > PREVIEW && body.endsWith('…');
  const isUnread = isUnreadBy(me, message);

  return (
    <article
      class={clsx(styles.message, isUnread && styles.unread)}
      data-unread={isUnread ? id : undefined}
      onClick={keepFromRow}
    >
      <span aria-hidden class={clsx(styles.avatar, from === me?.name && styles.mine)}>
        {tamed(from.charAt(0))}
      </span>
      <div class={styles.heading}>
        <strong class="truncate">
          <Text>{from}</Text>
        </strong>
        <span class={clsx(styles.route, 'truncate')}>
          on <Text>{machine}</Text> to <Text>{recipientsOf(message)}</Text>
        </span>
        <Time at={at} class={styles.time} />
        {isUnread && <span class="visually-hidden">Unread</span>}
        {onReply && <ReceiptMark message={message} />}
        <Unsynced id={id} />
        {onReply && (
          <IconButton
            icon={Reply}
            label="Reply in the thread"
            class={styles.reply}
            tabIndex={-1}
            onClick={() => onReply(message)}
          />
        )}
      </div>
      {onReply && reply_to && <Answered id={reply_to} />}
      <Markdown text={whole?.body ?? body} class={styles.body} />
      {isCut && <Button onClick={() => setWantsWhole(true)}>Show the whole message</Button>}
      <Links links={message.links} />
      {!onReply && <Receipts message={message} />}
    </article>
  );
}

/** It has its height from the start, so that nothing moves when the words come. */
function Answered({ id }: { id: string }) {
  const answered = useLive('message.show', { id }).data;
  return (
    <p class={styles.answered}>
      <CornerDownRight role="img" aria-label="In reply to" />
      <Text class="truncate">
        {answered ? `${answered.from}: ${answered.body.slice(0, 200)}` : 'an earlier message'}
      </Text>
    </p>
  );
}

/** A click on the row opens the thread, but not one that follows a link or ends a selection. */
function keepFromRow(event: MouseEvent) {
  const isOnControl = event.target instanceof Element && event.target.closest('a, button');
  if (isOnControl || getSelection()?.isCollapsed === false) event.stopPropagation();
}
