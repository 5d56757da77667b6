import { SendHorizontal } from 'lucide-preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Identity, Message, Present } from '../../api/generated/replies';
import { useAction } from '../../api/useAction';
import { Button } from '../../kit/Button';
import { Select } from '../../kit/Field';
import { tamed, Text } from '../../kit/Text';
import styles from './Composer.module.css';
import { draftIn, wantedComposer } from './drafts';
import { recipientsOf } from './teams';

interface Props {
  me: Identity;
  members?: Present[];
  /** The message that this replies to. */
  answered?: Message;
  onSent?: () => void;
}

export function Composer({ me, members = [], answered, onSent }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const sending = useAction('message.send');
  const draft = draftIn(answered?.thread ?? me.team_id);
  const { body, to = usualRecipients(me, answered) } = draft.value;
  const canSend = body.trim() !== '' && !sending.isPending;

  // A later effect would let the next keys pass for shortcuts.
  const isWanted = wantedComposer.value === (answered ? 'thread' : 'team');
  useLayoutEffect(() => {
    if (!isWanted) return;
    wantedComposer.value = undefined;
    field.current?.focus();
  }, [isWanted]);

  async function send() {
    if (!canSend) return;
    const message = { team: me.team_id, as: me.name, to: to.split(','), reply_to: answered?.id };
    const sent = await sending.mutateAsync({ ...message, body }).catch(() => undefined);
    if (!sent) return;
    // What was typed while it was on its way stays.
    const now = draft.value.body;
    draft.value = { ...draft.value, body: now.startsWith(body) ? now.slice(body.length) : now };
    onSent?.();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') field.current?.blur();
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void send();
  }

  const others = members.filter(({ id }) => id !== me.id).map(({ name }) => name);
  const choices = new Set([usualRecipients(me, answered), 'all', ...others, to]);
  return (
    <div class={styles.composer}>
      <textarea
        ref={field}
        rows={2}
        aria-label={answered ? 'Reply' : 'Message'}
        placeholder={answered ? 'Reply…' : `Write in ${tamed(me.team)}…`}
        value={body}
        onInput={(event) => (draft.value = { ...draft.value, body: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class={styles.controls}>
        <Select
          aria-label="Recipient"
          options={[...choices].map((value) => ({
            value,
            label: `To ${tamed(recipientsOf({ to: value }))}`,
          }))}
          value={to}
          onValue={(chosen) => (draft.value = { ...draft.value, to: chosen })}
        />
        <span class="muted truncate">
          as <Text>{me.name}</Text>
        </span>
        <Button
          variant="primary"
          icon={SendHorizontal}
          title="Enter sends, and Shift-Enter starts a new line"
          disabled={!canSend}
          onClick={() => void send()}
        >
          Send
        </Button>
      </div>
    </div>
  );
}

function usualRecipients(me: Identity, answered?: Message) {
  if (!answered) return 'all';
  return answered.from === me.name ? answered.to : answered.from;
}
