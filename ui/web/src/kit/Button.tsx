import clsx from 'clsx';
import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren, ComponentProps } from 'preact';
import styles from './Button.module.css';

interface Look {
  variant?: 'plain' | 'primary' | 'danger' | 'ghost';
  icon?: LucideIcon;
  class?: string;
  children?: ComponentChildren;
}

type ButtonProps = Omit<ComponentProps<'button'>, keyof Look> & Look;

export function Button({ variant = 'plain', icon: Icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" {...rest} class={clsx(styles.button, styles[variant], rest.class)}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  const square = clsx(styles.square, rest.class);
  return <Button variant="ghost" aria-label={label} title={label} {...rest} class={square} />;
}

/** A link that looks like a button. */
export function LinkButton({ variant = 'plain', icon: Icon, ...link }: Look & { href: string }) {
  return (
    <a href={link.href} class={clsx(styles.button, styles[variant], link.class)}>
      {Icon && <Icon aria-hidden />}
      {link.children}
    </a>
  );
}
