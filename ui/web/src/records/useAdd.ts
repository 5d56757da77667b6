import { useMutation } from '@tanstack/preact-query';
import { type Args, call } from '../api/client';
import { refresh } from '../api/queries';
import { hrefOf, navigate } from '../routes';
import type { Kind } from './record';

/** Adds a record, and opens it in place of the dialog. A refusal is left for the dialog to show. */
export function useAdd<Of extends Kind>(kind: Of, onAdded: () => void) {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (change: Args<`${Of}.add`>) => call<`${Kind}.add`>(`${kind}.add`, change),
    onSuccess: onAdded,
    onSettled: refresh,
  });
  const open = ({ id }: { id: string }) =>
    navigate(hrefOf(kind, id)?.slice(1) ?? '', { replace: true });
  function add(change: Args<`${Of}.add`>) {
    if (!isPending) mutate(change, { onSuccess: open });
  }
  return { add, error };
}
