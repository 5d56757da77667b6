import { MessagesSquare, Plus } from 'lucide-preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Button } from '../../kit/Button';
import { Empty, Unread } from '../../kit/Empty';
import { View } from '../../kit/View';
import { navigate, type ViewProps } from '../../routes';
import { wantedComposer } from './drafts';
import { JoinDialog } from './JoinDialog';
import { pathOf, usePeopleHere, useTeams } from './teams';
import { TeamView } from './TeamView';

export function MessagesView({ id, detail }: ViewProps) {
  const isNew = id === 'new' && !detail;
  if (!id || isNew) return <Entrance isNew={isNew} />;
  return <TeamView key={id} team={id} opened={detail} />;
}

/** Goes on to the team that most wants reading, or teaches how to make the first. */
function Entrance({ isNew }: { isNew: boolean }) {
  const [isJoining, setJoining] = useState(false);
  const { data: teams, error } = useTeams();
  const people = usePeopleHere();
  const me = people?.find(({ unread }) => unread > 0) ?? people?.[0];
  const team = me ? { id: me.team_id, name: me.team } : people && teams?.[0];
  const path = team && pathOf(team);

  useLayoutEffect(() => {
    if (!path) return;
    if (isNew) wantedComposer.value = 'team';
    navigate(path, { replace: true });
  }, [path, isNew]);
  useLayoutEffect(() => setJoining(isNew), [isNew]);

  function closeDialog() {
    setJoining(false);
    navigate('/messages', { replace: true });
  }

  const make = (
    <Button variant="primary" icon={Plus} onClick={() => setJoining(true)}>
      Make a team
    </Button>
  );
  return (
    <View title="Messages">
      {teams?.length === 0 ? (
        <>
          <Empty
            icon={MessagesSquare}
            title="No teams yet"
            action={make}
            command="agents team join TEAM NAME --agent codex"
          >
            In a team, you and your agents write to each other from any machine. Make one here, and
            add an agent in a terminal.
          </Empty>
          {isJoining && <JoinDialog onClose={closeDialog} />}
        </>
      ) : (
        <Unread error={error} />
      )}
    </View>
  );
}
