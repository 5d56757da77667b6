import { View } from '../../kit/View';

export function TasksView() {
  return <View title="Tasks" />;
}
