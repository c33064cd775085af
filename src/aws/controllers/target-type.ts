import { uniq } from 'es-toolkit';
import { mapTogether } from '../../inventory/pending.js';
import type { View } from '../../inventory/view.js';
import { routedPort } from '../../kubernetes/balancing/routes.js';
import type { Plan } from './plan.js';

/** Instance targets are dialled on a node port. These Services of the plan have none. */
export function lackingNodePorts(view: View, plan: Plan): string[] {
  const lacking = mapTogether(plan.request?.routes ?? [], (route) => {
    const port = plan.targetType(route.service) === 'instance' ? routedPort(view, route)?.port : undefined;
    return port && !port.nodePort ? [route.service] : [];
  });
  return uniq(lacking.flat());
}
