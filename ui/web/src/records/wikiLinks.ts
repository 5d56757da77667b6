import { hrefOf } from '../routes';
import { type Detail, relatedAs } from './record';

/** Where each `[[link]]` of a record leads. The daemon has already said which lead nowhere. */
export function linkResolver(record: Detail) {
  const notes = relatedAs(record, 'links_to');
  return (target: string): string | undefined => {
    if (record.dead_links.includes(target)) return undefined;
    const note =
      notes.find(({ title }) => title.toLowerCase() === target.toLowerCase()) ??
      notes.find(({ id }) => id.startsWith(target));
    // The daemon folds titles further than this does, and takes one in place of an id.
    return hrefOf('knowledge', note?.id ?? encodeURIComponent(target));
  };
}
