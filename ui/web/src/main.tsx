import './styles/base.css';

import { QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { queries } from './api/queries';
import { startSession } from './api/session';
import { App } from './shell/App';

startSession();
render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
  document.body,
);
