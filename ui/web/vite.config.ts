import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Plugin } from 'vite';

const DECODER = 'decode-named-character-reference';

/** A browser fetches a tab's icon again when it likes, with the cookie, whoever has the port by then. */
const inlineIcon: Plugin = {
  name: 'inline-icon',
  transformIndexHtml: {
    order: 'pre',
    handler(html) {
      const icon = readFileSync(new URL('public/icon.svg', import.meta.url), 'base64');
      return html.replace('"/icon.svg"', `"data:image/svg+xml;base64,${icon}"`);
    },
  },
};

export default defineConfig({
  base: './',
  plugins: [inlineIcon],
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
