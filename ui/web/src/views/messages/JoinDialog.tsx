import { useMutation } from '@tanstack/preact-query';
import { useState } from 'preact/hooks';
import { call, Failed } from '../../api/client';
import { refresh } from '../../api/queries';
import { Button } from '../../kit/Button';
import { Dialog } from '../../kit/Dialog';
import { FailureNotice } from '../../kit/FailureNotice';
import { Field, Input } from '../../kit/Field';
import { navigate } from '../../routes';
import styles from './Composer.module.css';
import { wantedComposer } from './drafts';
import { isSameName, pathOf, usePeopleHere } from './teams';

/** Stands where the composer would, for someone who is not in the team. */
export function JoinPrompt({ onJoin }: { onJoin: () => void }) {
  return (
    <div class={styles.prompt}>
      <p class="muted">You are reading along. Join to write here.</p>
      <Button onClick={onJoin}>Join this team</Button>
    </div>
  );
}

export function JoinDialog({ team: given, onClose }: { team?: string; onClose: () => void }) {
  const usual = usePeopleHere()?.[0]?.name;
  const [team, setTeam] = useState(given ?? '');
  const [name, setName] = useState(usual ?? '');
  const { mutate, error, isPending } = useMutation({
    mutationFn: joinAsPerson,
    onSuccess: (me) => {
      onClose();
      refresh();
      wantedComposer.value = 'team';
      navigate(pathOf({ id: me.team_id, name: me.team }));
    },
  });

  const submit = (
    <Button variant="primary" type="submit" disabled={isPending}>
      Join
    </Button>
  );
  return (
    <Dialog
      title={given ? `Join ${given}` : 'Join or make a team'}
      onClose={onClose}
      onSubmit={() => mutate({ team: team.trim(), name: name.trim() })}
      actions={submit}
    >
      {!given && (
        <Field label="Team" hint="It is made if there is none of this name.">
          <Input required value={team} onValue={setTeam} />
        </Field>
      )}
      <Field label="Your name" hint="Letters, digits, dashes, underscores and dots.">
        <Input required value={name} onValue={setName} />
      </Field>
      <FailureNotice error={error} />
    </Dialog>
  );
}

/** Joining under an agent's name would not make a person, but seat that agent on this machine. */
async function joinAsPerson({ team, name }: { team: string; name: string }) {
  const roll = (await call('team.list', {})).find((it) => isSameName(it.name, team));
  if (roll?.members.some((it) => it.agent && isSameName(it.name, name))) {
    throw new Failed({
      message: `\`${name}\` is an agent in this team`,
      hint: 'choose another name',
    });
  }
  return call('team.join', { team, name });
}
