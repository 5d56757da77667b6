import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Machine } from './machine';
import { Relay } from './relay';

/** The temporary folder that the relay and the machines of one test live in. */
export class World {
  readonly folder = mkdtempSync(join(tmpdir(), 'agents-test-'));
  readonly relay = new Relay(join(this.folder, 'relay'));
  private readonly machines: Machine[] = [];

  /** One that is not set up yet. */
  machine(name: string): Machine {
    const machine = new Machine(name, join(this.folder, name));
    this.machines.push(machine);
    return machine;
  }

  async dispose(): Promise<void> {
    await Promise.all(this.machines.map((machine) => machine.dispose()));
    await this.relay.stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
