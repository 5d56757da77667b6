import { createRequire } from 'node:module';
import { defineConfig } from 'vite';

const { resolve } = createRequire(import.meta.url);

export default defineConfig({
  base: './',
  resolve: {
    // Its build for browsers decodes through `innerHTML`, which the content policy forbids.
    alias: { 'decode-named-character-reference': resolve('decode-named-character-reference') },
  },
  build: {
    emptyOutDir: false,
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rollupOptions: {
      // The bundle is committed, so names stay the same from build to build.
      output: {
        entryFileNames: 'assets/[name].js',
        chunkFileNames: 'assets/[name].js',
        assetFileNames: 'assets/[name][extname]',
      },
    },
  },
});
