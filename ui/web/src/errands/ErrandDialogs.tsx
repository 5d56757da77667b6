import { Button } from '../kit/Button';
import { Dialog } from '../kit/Dialog';
import { type Performance, performances } from './perform';
import { ticketIn, Updates } from './Updates';

export function ErrandDialogs() {
  const speaking = performances.value.find(({ updates }) =>
    updates.value.some((it) => it.type === 'command' || it.type === 'question' || ticketIn(it)),
  );
  return speaking ? <ErrandDialog {...speaking} /> : null;
}

function ErrandDialog({ title, updates, agree, abandon }: Performance) {
  const asks = updates.value.at(-1)?.type === 'question';
  const actions = asks && (
    <Button variant="primary" type="submit">
      Yes, go on
    </Button>
  );
  return (
    <Dialog title={title} onClose={abandon} onSubmit={agree} actions={actions}>
      <Updates updates={updates.value} />
    </Dialog>
  );
}
