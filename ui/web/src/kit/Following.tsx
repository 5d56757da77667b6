import { ArrowDown } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button } from './Button';
import styles from './Following.module.css';

/** How near to the end, in pixels, counts as there. */
const SLACK = 24;

interface Props {
  label: string;
  class?: string;
  children: ComponentChildren;
}

/** Scrolls, and stays at its end while that grows, unless the reader has scrolled up. */
export function Following({ label, class: className, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [isFollowing, setFollowing] = useState(true);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!isFollowing || !element?.firstElementChild) return;
    const observer = new ResizeObserver(() => {
      element.scrollTop = element.scrollHeight;
      lastTop.current = element.scrollTop;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [isFollowing]);

  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    // Growth also leaves it short of the end, but only a reader moves it up.
    if (scrollHeight - scrollTop - clientHeight < SLACK) setFollowing(true);
    else if (scrollTop < lastTop.current) setFollowing(false);
    lastTop.current = scrollTop;
  }

  return (
    <div class={styles.frame}>
      <div
        ref={scroller}
        role="region"
        aria-label={label}
        tabIndex={0}
        class={styles.scroller}
        style={{ overflowAnchor: isFollowing ? 'none' : 'auto' }}
        onScroll={(event) => onScroll(event.currentTarget)}
      >
        <div class={className}>{children}</div>
      </div>
      {!isFollowing && <ToLatest onClick={() => setFollowing(true)} />}
    </div>
  );
}

/** Floats at the foot of a positioned flex column. */
export function ToLatest({ onClick }: { onClick: () => void }) {
  return (
    <Button icon={ArrowDown} class={styles.toLatest} onClick={onClick}>
      Latest
    </Button>
  );
}
