import { useState } from 'preact/hooks';

/** No element of Chromium's is taller than 2^25 device pixels, and a dense screen has two to a pixel. */
const MOST_PIXELS = 16_000_000;

/** The part of a list that fits in one element: its start, or with `fromEnd` its end. */
export function useReach(total: number, rowHeight: number, fromEnd = false) {
  const most = Math.floor(MOST_PIXELS / rowHeight);
  // It is fixed, so that an arrival moves no row.
  const [skipped] = useState(fromEnd ? Math.max(0, total - most) : 0);
  return { skipped, count: fromEnd ? Math.max(0, total - skipped) : Math.min(total, most) };
}
