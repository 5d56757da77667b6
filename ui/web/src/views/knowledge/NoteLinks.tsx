import type { KnowledgeDetail } from '../../api/generated/replies';
import { Section } from '../../kit/View';
import { DeadLinks } from '../../records/DeadLinks';
import { Items } from '../../records/Items';
import { MentionItem } from '../../records/Mentions';
import { relatedAs } from '../../records/record';

const TITLES = {
  replaced_by: 'Replaced by',
  replaces: 'Replaces',
  links_to: 'Links to',
  linked_from: 'Linked from',
};

/** The notes and tasks that this note has to do with, in both directions. */
export function NoteLinks({ note }: { note: KnowledgeDetail }) {
  return (
    <>
      {Object.entries(TITLES).map(([relation, title]) => {
        const others = relatedAs(note, relation);
        const dead = relation === 'links_to' ? note.dead_links : [];
        if (!others.length && !dead.length) return null;
        return (
          <Section key={relation} title={title}>
            <Items>
              {others.map((other) => (
                <MentionItem key={other.id} mention={other} />
              ))}
              <DeadLinks targets={dead} />
            </Items>
          </Section>
        );
      })}
    </>
  );
}
