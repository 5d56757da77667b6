// Carries unsaved work over a reload. The browser stores it only from one page to the next.

const STORED = 'drafts';

type Work = Record<string, unknown>;

const inherited = JSON.parse(sessionStorage.getItem(STORED) ?? '{}') as Record<string, Work>;
const keepers = new Map<string, () => Work>();
let isReloading = false;

/** Registers what tells the work that is unsaved, and returns what the previous page had of it. */
export function keep<Value>(name: string, unsaved: () => Record<string, Value>) {
  keepers.set(name, unsaved);
  return (inherited[name] ?? {}) as Record<string, Value>;
}

/** It asks first only if the work cannot be stored. */
export function reloadKeepingWork(): void {
  isReloading = store();
  location.reload();
}

/** A view that this page never loaded leaves its work as it was inherited. */
function allWork() {
  const work = { ...inherited };
  for (const [name, unsaved] of keepers) work[name] = unsaved();
  return Object.entries(work).filter(([, part]) => Object.keys(part).length > 0);
}

function store() {
  const work = allWork();
  try {
    if (work.length > 0) sessionStorage.setItem(STORED, JSON.stringify(Object.fromEntries(work)));
    return true;
  } catch {
    return false;
  }
}

sessionStorage.removeItem(STORED);
addEventListener('pageshow', () => sessionStorage.removeItem(STORED));
addEventListener('pagehide', store);
// Closing the tab does lose it.
addEventListener('beforeunload', (event) => {
  if (!isReloading && allWork().length > 0) event.preventDefault();
});
