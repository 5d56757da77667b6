import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Machine } from './machine';

/** Speaks ACP as far as the prompt, whose call has the id 2. */
const OPENING = String.raw`
say() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
read -r line; say '"id":0,"result":{"protocolVersion":1}'
read -r line; say '"id":1,"result":{"sessionId":"one"}'
read -r line
`;

/** Makes a git repository with one commit in a machine's home, and returns its path. */
export function makeRepository(machine: Machine, name: string, files: Record<string, string>) {
  const cwd = join(machine.userHome, name);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const env = { PATH: process.env.PATH, HOME: machine.userHome };
  const git = (...args: string[]) => execFileSync('git', args, { cwd, env });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '.');
  git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Start');
  return cwd;
}

/** Gives a machine an agent that is a shell script. It takes its steps, and ends its turn. */
export function defineAgent(machine: Machine, name: string, steps: string[]) {
  const script = [OPENING, ...steps, send({ id: 2, result: { stopReason: 'end_turn' } })].join(
    '\n',
  );
  machine.configure(
    `[providers.${name}]\ncommand = 'sh'\nargs = ['-c', ${JSON.stringify(script)}]`,
  );
}

/** The steps of such an agent, besides any line of shell. */
export const agent = {
  says: (text: string) =>
    update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),

  runs: (command: string, text: string, status = 'completed') =>
    update({
      sessionUpdate: 'tool_call',
      ...execution(command),
      status,
      content: [{ type: 'content', content: { type: 'text', text } }],
    }),

  /** It waits for the answer. */
  asksToRun(command: string) {
    const options = [
      { kind: 'allow_once', optionId: 'yes' },
      { kind: 'reject_once', optionId: 'no' },
    ];
    const params = { toolCall: execution(command), options };
    return `${send({ id: 3, method: 'session/request_permission', params })}; read -r answer`;
  },
};

function execution(command: string) {
  return { toolCallId: command, kind: 'execute', rawInput: { command } };
}

function update(change: object) {
  return send({ method: 'session/update', params: { update: change } });
}

function send(fields: object) {
  return `say '${JSON.stringify(fields).slice(1, -1).replaceAll("'", `'\\''`)}'`;
}
