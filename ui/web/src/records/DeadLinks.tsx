import { Unlink } from 'lucide-preact';
import { Text } from '../kit/Text';
import { Item } from './Items';

/** The `[[links]]` that lead to no note. */
export function DeadLinks({ targets }: { targets: string[] }) {
  return (
    <>
      {targets.map((target) => (
        <Item key={target} aside="No note has this name">
          <Unlink aria-hidden class="muted" />
          <Text class="truncate muted">{target}</Text>
        </Item>
      ))}
    </>
  );
}
