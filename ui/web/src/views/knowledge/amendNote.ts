import type { Args } from '../../api/client';
import { write } from '../../records/write';

export function amendNote(id: string, change: Omit<Args<'knowledge.amend'>, 'id'>) {
  return write('knowledge.amend', { id, ...change });
}
