import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const DECODER = 'decode-named-character-reference';

export default defineConfig({
  base: './',
  resolve: {
    // Its build for browsers decodes through `innerHTML`, which the content policy forbids.
    alias: { [DECODER]: fileURLToPath(import.meta.resolve(DECODER)) },
  },
  build: {
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      // The bundle is committed, so names stay the same from build to build.
      output: {
        entryFileNames: 'assets/[name].js',
        chunkFileNames: 'assets/[name].js',
        assetFileNames: 'assets/[name][extname]',
      },
    },
  },
});
