import { Check, CheckCheck, type LucideIcon } from 'lucide-preact';
import type { Message, Progress } from '../../api/generated/replies';
import { StatusIcon } from '../../kit/Badge';
import { tamed, Text } from '../../kit/Text';
import type { Tone } from '../../kit/tone';
import styles from './MessageItem.module.css';

const LOOKS: Record<Progress, { icon: LucideIcon; tone: Tone; words: string }> = {
  sent: { icon: Check, tone: 'neutral', words: 'Sent to' },
  delivered: { icon: CheckCheck, tone: 'neutral', words: 'Delivered to' },
  read: { icon: CheckCheck, tone: 'accent', words: 'Read by' },
};

/** How far it has got with the slowest of its recipients. */
export function ReceiptMark({ message }: { message: Message }) {
  const { icon, tone } = LOOKS[message.status];
  const label = describe(message).map(({ text }) => tamed(text));
  return <StatusIcon icon={icon} tone={tone} label={label.join('. ')} />;
}

/** How far it has got with each. */
export function Receipts({ message }: { message: Message }) {
  return (
    <ul class={styles.receipts}>
      {describe(message).map(({ icon: Icon, text }) => (
        <li key={text}>
          <Icon aria-hidden />
          <Text>{text}</Text>
        </li>
      ))}
    </ul>
  );
}

function describe({ receipts }: Message) {
  return (['read', 'delivered', 'sent'] as const).flatMap((progress) => {
    const names = receipts.filter(([, reached]) => reached === progress).map(([name]) => name);
    const { icon, words } = LOOKS[progress];
    return names.length > 0 ? [{ icon, text: `${words} ${names.join(', ')}` }] : [];
  });
}
