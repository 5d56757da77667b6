import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { Running } from './process';

const PASSPHRASE = 'correct horse battery staple';

/** A user's home folder, a node's home, and the `agents` command run in them. */
export class Machine {
  /** Its `AGENTS_HOME`. */
  readonly home: string;
  /** More variables for its commands, and so for a daemon that they start. */
  readonly env: Record<string, string> = {};
  private readonly started: Running[] = [];

  constructor(
    readonly name: string,
    readonly userHome: string,
  ) {
    this.home = join(userHome, 'node');
    mkdirSync(userHome);
    writeFileSync(join(userHome, 'passphrase'), `${PASSPHRASE}\n`);
  }

  /** Starts `agents ARGS`, with the passphrase at hand. */
  spawn(...args: string[]): Running {
    const env = { HOME: this.userHome, AGENTS_HOME: this.home, ...this.env };
    const running = new Running(
      'agents',
      ['--passphrase-file', 'passphrase', ...args],
      this.userHome,
      env,
    );
    this.started.push(running);
    return running;
  }

  /** The output of a command that must succeed. */
  run(...args: string[]): Promise<string> {
    return this.spawn(...args).output();
  }

  async json<Value = { id: string }>(...args: string[]): Promise<Value> {
    return JSON.parse(await this.run('--json', ...args)) as Value;
  }

  /** Makes it a person's first machine, unless the options say `--join`. */
  async enable(...options: string[]): Promise<void> {
    await this.json('node', 'enable', '--name', this.name, '--listen', '127.0.0.1:0', ...options);
  }

  async join(inviter: Machine): Promise<void> {
    const invitation = inviter.spawn('node', 'invite');
    await this.enable('--join', await invitation.says(/^\S+(?=\n)/));
    await invitation.output();
  }

  /** Adds to its config.toml. */
  configure(toml: string): void {
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    appendFileSync(join(this.home, 'config.toml'), `\n${toml}\n`);
  }

  /** Signs the browser in to its console, and goes to a path such as `/tasks`. */
  async open(page: Page, path?: string): Promise<void> {
    // On a machine that is not set up, the command stays to serve the wizard.
    const url = await this.spawn('--json', 'console', '--no-open').says(/http:[^"]+(?=")/);
    await page.goto(url);
    await page.getByRole('main').waitFor();
    if (path) await page.evaluate((hash) => (location.hash = hash), path);
  }

  /** Stops its daemon with no warning. */
  async kill(): Promise<void> {
    process.kill((await this.json<{ pid: number }>('node', 'status')).pid, 'SIGKILL');
  }

  async dispose(): Promise<void> {
    await Promise.all(this.started.map((running) => running.stop()));
    // It fails on a machine that was never set up.
    await this.run('node', 'stop').catch(() => undefined);
  }
}
