import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect } from '@playwright/test';

const PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';
const BINARIES =
  process.env.AGENTS_BIN_DIR ?? resolve(import.meta.dirname, '../../../../target/debug');

/** One of the product's programs, run with an empty environment. */
export class Running {
  stdout = '';
  stderr = '';
  private readonly child: ChildProcess;
  private readonly closed: Promise<unknown>;

  constructor(program: string, args: string[], cwd: string, env: Record<string, string> = {}) {
    this.child = spawn(resolve(BINARIES, program), args, {
      cwd,
      env: { PATH, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.child.stdout?.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.child.stderr?.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    this.closed = once(this.child, 'close');
  }

  /** All that it printed, once it has succeeded. */
  async output(): Promise<string> {
    await this.closed;
    if (this.child.exitCode === 0) return this.stdout;
    throw new Error(`${this.child.spawnargs.join(' ')} failed: ${this.stderr}`);
  }

  /** Waits until it has printed a match on either stream, and returns that. */
  async says(pattern: RegExp): Promise<string> {
    const said = () => `${this.stdout}\n${this.stderr}`;
    await expect.poll(said, { intervals: [25] }).toMatch(pattern);
    return pattern.exec(said())?.[0] ?? '';
  }

  async stop(): Promise<void> {
    this.child.kill();
    await this.closed;
  }
}
