import { Plus } from 'lucide-preact';
import { LinkButton } from '../../kit/Button';
import { useShortcuts } from '../../kit/shortcuts';
import { Split, View } from '../../kit/View';
import { navigate, type ViewProps } from '../../routes';
import { JobList } from './JobList';
import { JobPane } from './JobPane';
import { ProposeDialog } from './propose/ProposeDialog';

export function JobsView({ id, detail }: ViewProps) {
  const opened = id === 'new' ? undefined : id;
  useShortcuts([{ keys: 'c', does: 'Propose a job', run: () => navigate('/jobs/new') }]);

  const propose = (
    <LinkButton variant="primary" icon={Plus} href="#/jobs/new">
      Propose a job
    </LinkButton>
  );
  return (
    <>
      <Split wideDetail detail={opened && <JobPane key={opened} id={opened} part={detail} />}>
        <View title="Jobs" actions={propose}>
          <JobList opened={opened} />
        </View>
      </Split>
      {id === 'new' && <ProposeDialog key={detail} task={detail} />}
    </>
  );
}
