import { uniq } from 'es-toolkit';
import { together } from '../../inventory/pending.js';
import { clusterOf, type View } from '../../inventory/view.js';
import { instances } from '../kinds/compute.js';
import { networkInterfaces } from '../kinds/network.js';

const CALLERS = /^(interface|branch|lambda)$/;
// AWS's own services, which only answer.
const ANSWERERS = /^(ELB |Amazon EKS |Interface for NAT|VPC Endpoint|RDSNetworkInterface|EFS mount|ElastiCache )/;

/** Whatever in a subnet, of the cluster or not, may call out and has no public address: instances, tasks and functions. */
export function natUsers(view: View, subnetId: string): string[] {
  const { network } = clusterOf(view);
  const [machines, interfaces] = together(
    () => view.inventory.list(instances, network),
    () => view.inventory.list(networkInterfaces, network),
  );
  const running = machines.filter(({ State }) => State?.Name === 'running');
  const exposed = new Set(running.filter(({ PublicIpAddress }) => PublicIpAddress).map(instances.id));
  const callers = interfaces.filter(
    ({ SubnetId, Status, InterfaceType = 'interface', Description = '', Association }) =>
      SubnetId === subnetId &&
      Status !== 'available' &&
      !Association?.PublicIp &&
      CALLERS.test(InterfaceType) &&
      !ANSWERERS.test(Description),
  );
  return uniq([
    ...running.filter(({ SubnetId }) => SubnetId === subnetId).map(instances.id),
    ...callers.map((eni) => eni.Attachment?.InstanceId ?? networkInterfaces.id(eni)),
  ]).filter((id) => !exposed.has(id));
}
