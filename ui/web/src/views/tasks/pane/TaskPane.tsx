import { Check, RotateCcw, SquareTerminal } from 'lucide-preact';
import type { TaskDetail } from '../../../api/generated/replies';
import { Button, LinkButton } from '../../../kit/Button';
import { useShortcuts } from '../../../kit/shortcuts';
import { toastFailure } from '../../../kit/toast';
import { WideWords } from '../../../kit/WideWords';
import { Body } from '../../../records/Body';
import { Conflicts } from '../../../records/Conflicts';
import { InlineTitle } from '../../../records/InlineText';
import { RecordPane } from '../../../records/RecordPane';
import { editTask } from '../editTask';
import { isOpen } from '../words';
import { Attachments } from './Attachments';
import { Dependencies } from './Dependencies';
import { EarlierTask } from './EarlierTask';
import { LinkedNotes } from './LinkedNotes';
import { Log } from './Log';
import { Steps } from './Steps';
import { TaskProperties } from './TaskProperties';
import { Warnings } from './Warnings';

export function TaskPane(props: { id: string; revision?: string; onClose: () => void }) {
  return (
    <RecordPane
      kind="task"
      {...props}
      actions={(task) => <Actions task={task} />}
      latest={(task) => <Latest task={task} />}
      earlier={(task) => <EarlierTask task={task} />}
    />
  );
}

function Actions({ task }: { task: TaskDetail }) {
  const [label, icon, status] = isOpen(task.status)
    ? (['Mark as done', Check, 'done'] as const)
    : (['Reopen', RotateCcw, 'todo'] as const);
  const toggle = () => void editTask(task.id, { status }).catch(toastFailure);
  useShortcuts([{ keys: 'd', does: 'Mark the task as done, or reopen it', run: toggle }]);
  return (
    <>
      <LinkButton variant="ghost" icon={SquareTerminal} href={`#/jobs/new/${task.id}`}>
        <WideWords>Run as a job</WideWords>
      </LinkButton>
      <Button icon={icon} onClick={toggle}>
        {label}
      </Button>
    </>
  );
}

function Latest({ task }: { task: TaskDetail }) {
  return (
    <>
      <Warnings task={task} />
      <Conflicts kind="task" record={task} />
      <InlineTitle value={task.title} onSave={(title) => editTask(task.id, { title })} />
      <TaskProperties task={task} />
      <Body label="Description" record={task} onSave={(edit) => editTask(task.id, edit)} />
      <Steps task={task} />
      <Dependencies task={task} />
      <LinkedNotes task={task} />
      <Attachments task={task} />
      <Log task={task} />
    </>
  );
}
