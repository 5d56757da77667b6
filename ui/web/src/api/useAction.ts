import { useMutation } from '@tanstack/preact-query';
import { toastFailure } from '../kit/toast';
import { type Args, call, type Operation } from './client';
import { refresh } from './queries';

/** An operation that writes: `mutate(args, { onSuccess })` and `isPending`. A failure is a toast. */
export function useAction<Op extends Operation>(op: Op) {
  return useMutation({
    mutationFn: (args: Args<Op>) => call(op, args),
    onError: toastFailure,
    onSettled: refresh,
  });
}
