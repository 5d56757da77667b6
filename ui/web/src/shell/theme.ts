import { effect, signal } from '@preact/signals';
import { Monitor, Moon, Sun } from 'lucide-preact';

const STORED = 'theme';

export const THEMES = [
  { name: 'system', icon: Monitor },
  { name: 'light', icon: Sun },
  { name: 'dark', icon: Moon },
] as const;

export const theme = signal(
  THEMES.find((it) => it.name === localStorage.getItem(STORED)) ?? THEMES[0],
);

export function nextTheme(): void {
  theme.value = THEMES[THEMES.indexOf(theme.value) + 1] ?? THEMES[0];
}

effect(() => {
  document.documentElement.dataset.theme = theme.value.name;
  localStorage.setItem(STORED, theme.value.name);
});
