import { View } from '../../kit/View';

export function KnowledgeView() {
  return <View title="Knowledge" />;
}
