import { requireDaemon } from '../api/client';
import { doubt } from '../api/proof';
import { Button } from '../kit/Button';
import { reloadKeepingWork } from '../kit/keep';
import { toastFailure } from '../kit/toast';

export function ReloadButton() {
  return <Button onClick={reload}>Reload</Button>;
}

function reload() {
  doubt();
  requireDaemon().then(reloadKeepingWork, toastFailure);
}
