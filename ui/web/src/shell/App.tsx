import { LogOut } from 'lucide-preact';
import { connection, greeting } from '../api/session';
import { ErrandDialogs } from '../errands/ErrandDialogs';
import { Empty } from '../kit/Empty';
import { modals } from '../kit/Modal';
import { Toasts } from '../kit/Toasts';
import { Wizard } from '../views/wizard/Wizard';
import styles from './App.module.css';
import { Shell } from './Shell';

export function App() {
  if (connection.value === 'signed-out') return <SignedOut />;
  return (
    <>
      {greeting.value?.stage === 'fresh' ? <Wizard name={greeting.value.name} /> : <Shell />}
      <ErrandDialogs />
      <PageToasts />
    </>
  );
}

function PageToasts() {
  return modals.value.length ? null : <Toasts />;
}

function SignedOut() {
  return (
    <main class={styles.alone}>
      <Empty icon={LogOut} title="This browser is signed out" command="agents console">
        Run this in a terminal on this machine. It opens a link that signs you in.
      </Empty>
    </main>
  );
}
