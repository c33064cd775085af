import { indexBy } from '../../inventory/index-by.js';
import type { View } from '../../inventory/view.js';
import { type TargetGroupBinding, targetGroupBindings } from '../../kubernetes/kinds/balancers.js';

// Bindings only confirm what tags and annotations tell too, so a list that cannot be read is no gap.

export function bindingsIn({ inventory }: View, namespace: string): TargetGroupBinding[] {
  return inventory.listing(targetGroupBindings, namespace).items;
}

export function bindingOf(view: View, namespace: string, targetGroupArn: string): TargetGroupBinding | undefined {
  return indexBy(bindingsIn(view, namespace), arnOf).get(targetGroupArn)?.[0];
}

function arnOf({ spec }: TargetGroupBinding): string | undefined {
  return spec?.targetGroupARN;
}
