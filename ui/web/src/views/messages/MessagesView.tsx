import { View } from '../../kit/View';

export function MessagesView() {
  return <View title="Messages" />;
}
