import { CircleCheck, ListFilter, ListTodo, Plus } from 'lucide-preact';
import { useLive } from '../../api/queries';
import { Button, LinkButton } from '../../kit/Button';
import { Empty } from '../../kit/Empty';
import { narrowing, scope } from './filters';

/** Whether there is no task at all, once that is known. */
export function useHasNoTasks(): boolean | undefined {
  const { data } = useLive('task.window', { filter: { all: true }, offset: 0, limit: 0 });
  return data && data.total === 0;
}

/** Why a list is empty, and what to do about it. */
export function NoTasks() {
  const hasNone = useHasNoTasks();
  if (hasNone === undefined) return null;
  if (hasNone) {
    const add = (
      <LinkButton icon={Plus} href="#/tasks/new">
        Add the first task
      </LinkButton>
    );
    return (
      <Empty
        icon={ListTodo}
        title="No tasks yet"
        action={add}
        command={'agents task add "Fix the login test"'}
      >
        You and your agents share one list, on every machine. It works offline, and merges later.
      </Empty>
    );
  }
  if (Object.values(narrowing.value).some(Boolean)) {
    const clear = <Button onClick={() => (narrowing.value = {})}>Clear the filters</Button>;
    return <Empty icon={ListFilter} title="No task passes these filters" action={clear} />;
  }
  const showAll = <Button onClick={() => (scope.value = 'all')}>Show all tasks</Button>;
  return scope.value === 'ready' ? (
    <Empty icon={ListTodo} title="Nothing is ready" action={showAll}>
      A task is ready if it is still to do, nothing blocks it, and nobody has claimed it.
    </Empty>
  ) : (
    <Empty icon={CircleCheck} title="Nothing is open" action={showAll}>
      Every task is done or dropped.
    </Empty>
  );
}
