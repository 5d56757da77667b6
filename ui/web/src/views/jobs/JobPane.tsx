import { useRef } from 'preact/hooks';
import type { Job } from '../../api/generated/replies';
import { useLive } from '../../api/queries';
import { Unread } from '../../kit/Empty';
import { capitalized } from '../../kit/format';
import { Segmented } from '../../kit/Segmented';
import { useShortcuts } from '../../kit/shortcuts';
import { StatusMark } from '../../kit/StatusMark';
import { Pane, Toolbar } from '../../kit/View';
import { navigate } from '../../routes';
import { ProposalPane } from '../waiting/ProposalPane';
import { RequestPane } from '../waiting/RequestPane';
import { Actions } from './Actions';
import { nameOf } from './describe';
import { Changes } from './diff/Changes';
import { Headline } from './Headline';
import { Output } from './logs/Output';
import { Transcript } from './logs/Transcript';
import { Overview } from './Overview';

const TABS = { overview: Overview, transcript: Transcript, output: Output, changes: Changes };
type Tab = keyof typeof TABS;

interface Props {
  /** A job, or one attempt of it. */
  id: string;
  /** A tab, or the id of a request or a pending attempt. */
  part?: string;
}

export function JobPane({ id, part }: Props) {
  const { data: job, error } = useLive('job.show', { id });
  const close = () => navigate('/jobs');
  const back = () => navigate(`/jobs/${id}`);

  if (!job) {
    return (
      <Pane label="Job" onClose={close}>
        <Unread error={error} />
      </Pane>
    );
  }
  const request = job.requests.find((it) => it.id === part);
  if (request) return <RequestPane job={job} request={request} onClose={back} />;
  if (job.pending && job.pending.spec === part) {
    return <ProposalPane job={job.pending} onClose={back} />;
  }

  const label = capitalized(nameOf(job));
  const heading = (
    <>
      <span class="truncate wide-only">{label}</span>
      <StatusMark spelled status={job.status} />
    </>
  );
  // Actions go to the latest attempt, so they are not offered beside an earlier one.
  const isOneAttempt = !job.id.startsWith(id);
  return (
    <Pane
      label={label}
      heading={heading}
      actions={!isOneAttempt && <Actions job={job} />}
      onClose={close}
    >
      <Headline job={job} isOneAttempt={isOneAttempt} />
      <Tabs job={job} id={id} part={part} />
    </Pane>
  );
}

function Tabs({ job, id, part }: Props & { job: Job }) {
  const tabs = tabsOf(job);
  // A job that ends while it is watched stays on its output.
  const wasRunning = useRef(false);
  wasRunning.current ||= job.status === 'running';
  const tab = tabs.find((it) => it === part) ?? tabs[wasRunning.current ? 1 : 0] ?? 'overview';
  const show = (chosen: Tab) => navigate(`/jobs/${id}/${chosen}`, { replace: true });
  useShortcuts(
    tabs.map((it, index) => ({
      keys: `${index + 1}`,
      does: `Show the ${it}`,
      run: () => show(it),
    })),
  );

  const Content = TABS[tab];
  const options = tabs.map((value) => ({ value, label: capitalized(value) }));
  return (
    <>
      {tabs.length > 1 && (
        <Toolbar>
          <Segmented label="Part of the job" options={options} value={tab} onValue={show} />
        </Toolbar>
      )}
      <Content key={job.spec} job={job} />
    </>
  );
}

function tabsOf(job: Job): Tab[] {
  const tabs: Tab[] = ['overview'];
  if (job.started_at === null) return tabs;
  if (job.action.agent) tabs.push('transcript');
  tabs.push('output');
  if (job.repository !== null) tabs.push('changes');
  return tabs;
}
