import type { ComponentChildren } from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  /** What is shown. A new one gets another try. */
  subject: unknown;
  fallback: (error: Error) => ComponentChildren;
  children: ComponentChildren;
}

/** Keeps a part that throws from taking the rest of the page with it. */
export function Boundary({ subject, fallback, children }: Props) {
  const [error, retry] = useErrorBoundary() as [Error | undefined, () => void];
  const tried = useRef(subject);
  useLayoutEffect(() => {
    if (error && tried.current !== subject) retry();
    tried.current = subject;
  });
  return <>{error ? fallback(error) : children}</>;
}
