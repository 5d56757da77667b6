import {
  Activity,
  BookOpen,
  HeartPulse,
  Inbox,
  ListTodo,
  type LucideIcon,
  MessagesSquare,
  Server,
  SquareTerminal,
} from 'lucide-preact';
import type { ComponentType } from 'preact';
import type { Pulse } from '../api/generated/replies';
import type { ViewProps } from '../routes';
import { WaitingView } from '../views/waiting/WaitingView';
import { deferred } from './deferred';

export interface ViewEntry {
  name: string;
  path: string;
  icon: LucideIcon;
  /** The key that goes there after `g`. */
  key: string;
  component: ComponentType<ViewProps>;
  /** What `#/path/new` does, if anything. */
  creates?: string;
  /** How many things there want attention. */
  count?: (pulse: Pulse) => number;
}

/** The first is where the console opens. */
export const VIEWS: [ViewEntry, ...ViewEntry[]] = [
  {
    name: 'Waiting',
    path: '/waiting',
    icon: Inbox,
    key: 'w',
    component: WaitingView,
    count: (pulse) => pulse.waiting,
  },
  {
    name: 'Tasks',
    path: '/tasks',
    icon: ListTodo,
    key: 't',
    component: deferred(async () => (await import('../views/tasks/TasksView')).TasksView),
    creates: 'New task',
  },
  {
    name: 'Knowledge',
    path: '/knowledge',
    icon: BookOpen,
    key: 'k',
    component: deferred(
      async () => (await import('../views/knowledge/KnowledgeView')).KnowledgeView,
    ),
    creates: 'New note',
  },
  {
    name: 'Messages',
    path: '/messages',
    icon: MessagesSquare,
    key: 'm',
    component: deferred(async () => (await import('../views/messages/MessagesView')).MessagesView),
    creates: 'New message',
    count: (pulse) => pulse.unread,
  },
  {
    name: 'Jobs',
    path: '/jobs',
    icon: SquareTerminal,
    key: 'j',
    component: deferred(async () => (await import('../views/jobs/JobsView')).JobsView),
    creates: 'Propose a job',
  },
  {
    name: 'Machines',
    path: '/machines',
    icon: Server,
    key: 'n',
    component: deferred(async () => (await import('../views/machines/MachinesView')).MachinesView),
    creates: 'Pair a machine',
  },
  {
    name: 'Activity',
    path: '/activity',
    icon: Activity,
    key: 'a',
    component: deferred(async () => (await import('../views/activity/ActivityView')).ActivityView),
  },
  {
    name: 'Health',
    path: '/health',
    icon: HeartPulse,
    key: 'h',
    component: deferred(async () => (await import('../views/health/HealthView')).HealthView),
  },
];
