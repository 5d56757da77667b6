import { BookOpen, ListFilter, Plus } from 'lucide-preact';
import { useLive } from '../../api/queries';
import { Button, LinkButton } from '../../kit/Button';
import { Empty } from '../../kit/Empty';
import { narrowing, showsRetired } from './filters';

/** Why the list is empty, and what to do about it. */
export function NoNotes() {
  const { data } = useLive('knowledge.window', { filter: { all: true }, offset: 0, limit: 0 });
  if (!data) return null;
  if (data.total === 0) {
    const add = (
      <LinkButton icon={Plus} href="#/knowledge/new">
        Add the first note
      </LinkButton>
    );
    return (
      <Empty
        icon={BookOpen}
        title="No notes yet"
        action={add}
        command={'agents knowledge add "Use Celsius"'}
      >
        Notes are what your agents should have in mind. Each one is told those that apply, on
        whichever machine it works.
      </Empty>
    );
  }
  if (Object.values(narrowing.value).some(Boolean)) {
    const clear = <Button onClick={() => (narrowing.value = {})}>Clear the filters</Button>;
    return <Empty icon={ListFilter} title="No note passes these filters" action={clear} />;
  }
  const showAll = <Button onClick={() => (showsRetired.value = true)}>Show all notes</Button>;
  return (
    <Empty icon={BookOpen} title="Every note is retired" action={showAll}>
      A retired note keeps its text, and no agent is told it.
    </Empty>
  );
}
