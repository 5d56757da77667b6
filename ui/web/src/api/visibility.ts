import { signal } from '@preact/signals';

/** A browser has six connections for all tabs of an origin, so a hidden tab must hold none. */
export const visible = signal(!document.hidden);

document.addEventListener('visibilitychange', () => (visible.value = !document.hidden));
