import { Plus } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { LinkButton } from '../../kit/Button';
import { Segmented } from '../../kit/Segmented';
import { useShortcuts } from '../../kit/shortcuts';
import { useDebounced } from '../../kit/useDebounced';
import { Split, View } from '../../kit/View';
import { WindowList } from '../../kit/WindowList';
import { Hits } from '../../records/Hits';
import { optionsOf } from '../../records/record';
import { navigate, openRecord, type ViewProps } from '../../routes';
import { Board } from './board/Board';
import { filterOf, layout, narrowing, query, scope } from './filters';
import { NewTask } from './NewTask';
import { NoTasks } from './NoTasks';
import { TaskPane } from './pane/TaskPane';
import { TaskFilters } from './TaskFilters';
import { TaskRow } from './TaskRow';
import styles from './TaskRow.module.css';

const LAYOUTS = optionsOf(['list', 'board'] as const);

export function TasksView({ id, detail }: ViewProps) {
  const [total, setTotal] = useState<number>();
  const words = useDebounced(query.value.trim());
  const filter = filterOf(scope.value, useDebounced(narrowing.value));
  const shown = words ? 'hits' : layout.value;
  const openId = id === 'new' ? undefined : id;
  const close = () => navigate('/tasks');

  useShortcuts([
    { keys: 'c', does: 'New task', run: () => navigate('/tasks/new') },
    {
      keys: 'b',
      does: 'Switch between the list and the board',
      run: () => (layout.value = layout.value === 'list' ? 'board' : 'list'),
    },
  ]);

  const actions = (
    <>
      <Segmented
        label="Layout"
        options={LAYOUTS}
        value={layout.value}
        onValue={(value) => (layout.value = value)}
      />
      <LinkButton variant="primary" icon={Plus} href="#/tasks/new">
        New task
      </LinkButton>
    </>
  );
  return (
    <Split detail={openId && <TaskPane id={openId} revision={detail} onClose={close} />}>
      <View title="Tasks" count={shown === 'list' ? total : undefined} actions={actions}>
        <TaskFilters />
        {shown === 'hits' && (
          <Hits kind="task" query={words} project={filter.project} openId={openId} />
        )}
        {shown === 'board' && <Board filter={filter} openId={openId} />}
        {shown === 'list' && (
          <WindowList
            op="task.window"
            args={{ filter }}
            label="Tasks"
            rowHeight={38}
            class={styles.list}
            empty={<NoTasks />}
            onTotal={setTotal}
            isSelected={(task) => task.id === openId}
            onOpen={(task) => openRecord('task', task.id)}
          >
            {(task) => <TaskRow task={task} />}
          </WindowList>
        )}
      </View>
      {id === 'new' && <NewTask onClose={() => navigate('/tasks', { replace: true })} />}
    </Split>
  );
}
