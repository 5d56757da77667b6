import { CheckCheck } from 'lucide-preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useLive } from '../../api/queries';
import { useAction } from '../../api/useAction';
import { Button } from '../../kit/Button';
import { Unread } from '../../kit/Empty';
import { Select } from '../../kit/Field';
import { useShortcuts } from '../../kit/shortcuts';
import { tamed } from '../../kit/Text';
import { Split, View } from '../../kit/View';
import { navigate } from '../../routes';
import { Composer } from './Composer';
import { wantedComposer } from './drafts';
import { JoinDialog, JoinPrompt } from './JoinDialog';
import { Rail } from './Rail';
import { isSameName, usePeopleHere, useTeams } from './teams';
import styles from './TeamView.module.css';
import { ThreadPane } from './ThreadPane';
import { Timeline } from './Timeline';
import { useReadMarks } from './useReadMarks';
import { useNewest } from './useTimeline';

interface Props {
  /** Its name or its id. */
  team: string;
  /** The message whose thread is open. */
  opened?: string;
}

export function TeamView({ team, opened }: Props) {
  const area = useRef<HTMLDivElement>(null);
  const [joining, setJoining] = useState<{ team?: string }>();
  const [chosen, choose] = useState<string>();
  // A new key takes the timeline back to its end.
  const [visit, setVisit] = useState(0);
  const markRead = useAction('message.mark_read');
  const newest = useNewest(team);
  const teams = useTeams().data;
  const people = usePeopleHere();

  const roll = teams?.find(({ id, name }) => id === team || isSameName(name, team));
  const mine = people?.filter((it) => it.team_id === team || isSameName(it.team, team));
  const me = mine?.find(({ id }) => id === chosen) ?? mine?.[0];
  const here = `/messages/${encodeURIComponent(team)}`;
  const toEnd = () => setVisit((count) => count + 1);
  const markAll = () => me && markRead.mutate({ team: me.team_id, member: me.name });

  useReadMarks(area, me);
  const isNoTeam = useRedirectFromMessageId(team, newest.isError && !newest.data);
  useShortcuts([
    { keys: 'c', does: 'Write a message', run: () => (wantedComposer.value = 'team') },
    { keys: 'Shift+R', does: 'Mark all read', run: markAll },
  ]);

  const actions = me && mine && (
    <>
      {mine.length > 1 && (
        <Select
          aria-label="Who you are"
          options={mine.map(({ id, name }) => ({ value: id, label: `As ${tamed(name)}` }))}
          value={me.id}
          onValue={choose}
        />
      )}
      <Button variant="ghost" icon={CheckCheck} disabled={!me.unread} onClick={markAll}>
        Mark all read
      </Button>
    </>
  );
  const joinPrompt = mine && <JoinPrompt onJoin={() => setJoining({ team: roll?.name ?? team })} />;
  const thread = opened && (
    <ThreadPane
      key={opened}
      opened={opened}
      me={me}
      members={roll?.members}
      joinPrompt={joinPrompt}
      onClose={() => navigate(here)}
    />
  );
  return (
    <div ref={area} class={styles.area}>
      <Split detail={thread}>
        <div class={styles.room}>
          <View title="Messages" actions={actions}>
            <div class={styles.frame}>
              <Rail teams={teams} current={roll} me={me} onJoin={() => setJoining({})} />
              <div class={styles.conversation}>
                {newest.data ? (
                  <>
                    <Timeline
                      key={visit}
                      team={team}
                      newest={newest.data}
                      me={me}
                      opened={opened}
                      onOpen={({ id }) => navigate(`${here}/${id}`)}
                      onToEnd={toEnd}
                    />
                    {me ? <Composer me={me} members={roll?.members} onSent={toEnd} /> : joinPrompt}
                  </>
                ) : (
                  isNoTeam && <Unread error={newest.error} />
                )}
              </div>
            </div>
          </View>
        </div>
      </Split>
      {joining && <JoinDialog {...joining} onClose={() => setJoining(undefined)} />}
    </div>
  );
}

/** What is no team may be a message. It returns whether it is neither. */
function useRedirectFromMessageId(id: string, enabled: boolean): boolean {
  const { data: message, isError } = useLive('message.show', { id }, { enabled });
  const path = enabled && message && `/messages/${encodeURIComponent(message.team)}/${message.id}`;
  useLayoutEffect(() => {
    if (path) navigate(path, { replace: true });
  }, [path]);
  return isError;
}
