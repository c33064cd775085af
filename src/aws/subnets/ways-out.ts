import { uniq } from 'es-toolkit';
import type { View } from '../../inventory/view.js';
import { routeTables, vpcEndpoints } from '../kinds/network.js';
import { SOMEWHERE_PUBLIC } from '../trace/place.js';
import { exitsOf, tableOf } from '../trace/routes.js';
import { homeVpc, subnetOf } from '../trace/vpc.js';

/** With no default route in any table and no interface endpoint, whatever works in the VPC goes through a proxy. */
export function isSealed(view: View): boolean {
  const vpcId = homeVpc(view);
  return (
    view.inventory
      .list(routeTables, vpcId)
      .every((table) => exitsOf(view, table, SOMEWHERE_PUBLIC)[0]?.via === 'none') &&
    !view.inventory.list(vpcEndpoints, vpcId).some(({ VpcEndpointType }) => VpcEndpointType === 'Interface')
  );
}

/** Those that lead to an internet gateway, and give a new instance no public address with which to use it. */
export function lackingPublicAddresses(view: View, subnetIds: string[]): string[] {
  return uniq(subnetIds).filter((id) => {
    const subnet = subnetOf(view, homeVpc(view), id);
    return !subnet.MapPublicIpOnLaunch && exitsOf(view, tableOf(view, subnet), SOMEWHERE_PUBLIC)[0]?.via === 'igw';
  });
}
