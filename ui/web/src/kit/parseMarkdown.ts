import type { Link } from 'mdast';
import { findAndReplace } from 'mdast-util-find-and-replace';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import remarkRehype, { type Options } from 'remark-rehype';
import { unified } from 'unified';
import { tamed } from './Text';

const WIKI_LINK = /\[\[([^[\]|]+)(?:\|([^[\]]+))?\]\]/g;

/** Raw HTML stays text, and an image becomes a link, so that nothing is ever loaded. */
const handlers: Options['handlers'] = {
  html: (_state, node: { value: string }) => ({ type: 'text', value: node.value }),
  text: (_state, node: { value: string }) => ({ type: 'text', value: tamed(node.value) }),
  image: (_state, node: { url: string; alt?: string }) => anchor(node.url, node.alt),
  imageReference: (state, node: { identifier: string; alt?: string }) =>
    anchor(state.definitionById.get(node.identifier.toUpperCase())?.url ?? '', node.alt),
};

const processor = unified().use(remarkParse).use(remarkGfm).use(remarkRehype, { handlers });

/** With `wiki`, a `[[target|label]]` becomes an anchor whose `data-wiki` is the target. */
export function parseMarkdown(text: string, wiki: boolean) {
  const tree = processor.parse(tamed(text));
  if (wiki) findAndReplace(tree, [WIKI_LINK, wikiLink], { ignore: ['link', 'linkReference'] });
  return processor.runSync(tree);
}

function wikiLink(_whole: string, target: string, label?: string): Link {
  return {
    type: 'link',
    url: '',
    data: { hProperties: { dataWiki: target.trim() } },
    children: [{ type: 'text', value: label ?? target }],
  };
}

function anchor(href: string, label?: string) {
  const children = [{ type: 'text' as const, value: tamed(label || href) }];
  return { type: 'element' as const, tagName: 'a', properties: { href }, children };
}
