import { uniq } from 'es-toolkit';
import { mapTogether } from '../../inventory/pending.js';
import type { View } from '../../inventory/view.js';
import { routedPort } from '../../kubernetes/balancing/routes.js';
import { fargateNodes, machinesOf } from '../cluster/machines.js';
import { INGRESS_ANNOTATION } from './claim.js';
import type { Plan } from './plan.js';

/** Instance targets are dialled on a node port. These Services of the plan have none. */
export function lackingNodePorts(view: View, plan: Plan): string[] {
  const lacking = mapTogether(plan.request?.routes ?? [], (route) => {
    const port = plan.targetType(route.service) === 'instance' ? routedPort(view, route)?.port : undefined;
    return port && !port.nodePort ? [route.service] : [];
  });
  return uniq(lacking.flat());
}

/** Whether it wants instance targets in a cluster that runs on Fargate alone. */
export function lacksInstances(view: View, { request, targetType }: Plan): boolean {
  const wantsInstances = request?.routes.some(({ service }) => targetType(service) === 'instance') === true;
  return wantsInstances && fargateNodes(view).length > 0 && machinesOf(view).length === 0;
}

/** The annotation that sets the target type, among those with this prefix. */
export function targetTypeKey(prefix: string): string {
  return `${prefix}${prefix === INGRESS_ANNOTATION ? '' : 'nlb-'}target-type`;
}
