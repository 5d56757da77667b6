// Real relays and nodes on loopback. A test gets only those that it names, and all are stopped after it.

import { test as base, expect } from '@playwright/test';
import { watchForOffences } from './guard';
import type { Machine } from './machine';
import type { Relay } from './relay';
import { World } from './world';

export { expect };
export { expectAccessible } from './axe';
export { typeShownCommand } from './shown';
export type { Machine };

interface Fixtures {
  world: World;
  relay: Relay;
  /** The first machine, which approves. */
  laptop: Machine;
  /** Paired with the laptop, and without an approver key. */
  server: Machine;
}

export const test = base.extend<Fixtures>({
  context: async ({ context }, provide) => {
    const offences = await watchForOffences(context);
    await provide(context);
    expect(offences).toEqual([]);
  },
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern.
  world: async ({}, provide) => {
    const world = new World();
    await provide(world);
    await world.dispose();
  },
  relay: async ({ world }, provide) => {
    await world.relay.start();
    await provide(world.relay);
  },
  laptop: async ({ world, relay }, provide) => {
    const laptop = world.machine('laptop');
    await laptop.enable('--relay', await relay.invite());
    await provide(laptop);
  },
  server: async ({ world, laptop }, provide) => {
    const server = world.machine('server');
    await server.join(laptop);
    await provide(server);
  },
});
