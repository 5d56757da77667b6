import { call } from '../../api/client';
import type { Machine } from '../../api/generated/replies';
import { perform } from '../../errands/perform';
import { toast } from '../../kit/toast';

export async function invite(): Promise<void> {
  let before: number | undefined;
  const until = async () => {
    const { length } = await call('node.list', {});
    before ??= length;
    return length > before;
  };
  if (await perform({ kind: 'invite' }, { title: 'Pair a machine', until }))
    toast('The machine is paired');
}

/** It goes by the key, since a name can pass to another machine. */
export async function revoke({ name, node }: Machine): Promise<void> {
  const until = async () =>
    (await call('node.list', {})).some((it) => it.node === node && it.revoked);
  const title = `Revoke ${name} for good`;
  if (await perform({ kind: 'revoke', machine: node }, { title, until })) toast(`Revoked ${name}`);
}
