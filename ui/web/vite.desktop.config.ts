// The desktop app's own windows. They are built apart, so that none of the page's code runs in them.

import { defineConfig, mergeConfig } from 'vite';
import page from './vite.config.ts';

export default defineConfig(
  mergeConfig(page, {
    root: 'src/desktop',
    build: {
      outDir: '../../../desktop/dist',
      emptyOutDir: true,
      rolldownOptions: {
        input: ['src/desktop/signing.html', 'src/desktop/problem.html'],
        output: { chunkFileNames: 'assets/shared.js' },
      },
    },
  }),
);
