import clsx from 'clsx';
import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useCallback, useContext, useMemo } from 'preact/hooks';
import { Fragment, jsx, jsxs } from 'preact/jsx-runtime';
import { Boundary } from './Boundary';
import styles from './Markdown.module.css';
import { isAffordable } from './markdownBudget';
import { parseMarkdown } from './parseMarkdown';
import { PlainText } from './PlainText';
import { useInTurn } from './useInTurn';

type Resolve = (target: string) => string | undefined;

interface Props {
  text: string;
  /** The address in this page that a `[[link]]` leads to, if any. Without it they stay text. */
  resolve?: Resolve;
  class?: string;
}

const EXTERNAL = /^(https?:\/\/|mailto:)/i;
const Resolver = createContext<Resolve | undefined>(undefined);

/** Markdown as elements. The parser is large, so import this only from a view that loads lazily. */
export function Markdown({ text, resolve, class: className }: Props) {
  const canFormat = useMemo(() => isAffordable(text), [text]);
  const plain = <PlainText text={text} />;
  return (
    <div dir="auto" class={clsx(styles.markdown, className)}>
      <Boundary subject={text} fallback={() => plain}>
        <Resolver.Provider value={resolve}>
          {canFormat ? <Formatted text={text} hasWiki={!!resolve} /> : plain}
        </Resolver.Provider>
      </Boundary>
    </div>
  );
}

function Formatted({ text, hasWiki }: { text: string; hasWiki: boolean }) {
  const format = useCallback(
    () =>
      toJsxRuntime(parseMarkdown(text, hasWiki), {
        Fragment,
        jsx,
        jsxs,
        components: { a: Link, pre: Code, input: Tick },
        elementAttributeNameCase: 'html',
      }) as VNode,
    [text, hasWiki],
  );
  return useInTurn(format) ?? <p class="muted">…</p>;
}

function Link(props: { href?: string; 'data-wiki'?: string; children?: ComponentChildren }) {
  const { href = '', 'data-wiki': target, children } = props;
  const resolve = useContext(Resolver);
  if (target !== undefined) {
    const found = resolve?.(target);
    if (found) return <a href={found}>{children}</a>;
    return (
      <span class={styles.dead} title="No note has this name">
        {children}
      </span>
    );
  }
  if (!EXTERNAL.test(href)) return <>{children}</>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function Code({ children }: { children?: ComponentChildren }) {
  return <pre tabIndex={0}>{children}</pre>;
}

function Tick({ checked }: { checked?: boolean }) {
  return (
    <input type="checkbox" disabled checked={checked} aria-label={checked ? 'Done' : 'To do'} />
  );
}
