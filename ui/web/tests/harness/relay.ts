import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Running } from './process';

/** A relay that can be stopped, and started again at the same address. */
export class Relay {
  private listen = '127.0.0.1:0';
  private process?: Running;

  constructor(private readonly folder: string) {
    mkdirSync(folder);
  }

  async start(): Promise<void> {
    this.process = this.run('serve', '--listen', this.listen);
    await this.process.says(/listening/);
    this.listen = new URL(readFileSync(join(this.folder, 'data/url'), 'utf8').trim()).host;
  }

  async stop(): Promise<void> {
    await this.process?.stop();
  }

  /** A new ticket. */
  async invite(): Promise<string> {
    return (await this.run('invite').output()).trim();
  }

  private run(action: string, ...args: string[]) {
    return new Running('agents-relay', [action, '--data', 'data', ...args], this.folder);
  }
}
