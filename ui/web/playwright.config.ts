import { defineConfig } from '@playwright/test';
import { launchOptions } from './tests/harness/chromium.ts';

export default defineConfig({
  testDir: 'tests',
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  // These say when to give up. They are no measure of speed.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1280, height: 800 },
    screenshot: 'only-on-failure',
    launchOptions,
  },
});
