import { type Fact, fact } from '../../facts/fact.js';
import { flag, list, shape, text } from '../../facts/types.js';
import { mapTogether } from '../../inventory/pending.js';
import { ifKnown } from '../../inventory/unknown.js';
import { clusterOf } from '../../inventory/view.js';
import { nodegroupNames, nodegroups } from '../kinds/compute.js';
import { dnsHostnames } from '../kinds/network.js';
import { NodeLimitType, nodeLimits } from '../pods/node-limits.js';
import { discoversSubnets, PodSubnetType, podSubnets } from '../pods/subnets.js';
import { homeVpc } from '../trace/vpc.js';

const IssueType = shape('NodegroupIssue', 'What EKS says is wrong with a managed node group.', {
  nodegroup: [text, "The group's name."],
  code: [text, 'Such as `NodeCreationFailure`.'],
  message: [text, "EKS's words."],
});

export const nodeFacts: Fact[] = [
  fact('aws.vpc', "The id of the cluster's VPC.", text, homeVpc),
  fact(
    'aws.dnsHostnames',
    "Whether the VPC's `enableDnsHostnames` is on.",
    flag,
    (world) => world.inventory.list(dnsHostnames, homeVpc(world))[0]?.Value === true,
  ),
  fact(
    'aws.nodegroupIssues',
    'The health issues of the managed node groups that could be read.',
    list(IssueType),
    (world) => {
      const { flavour, name } = clusterOf(world);
      const names = flavour === 'eks' ? world.inventory.listing(nodegroupNames, name).items : [];
      return mapTogether(names, (nodegroup) =>
        world.inventory
          .listing(nodegroups, `${name}/${nodegroup}`)
          .items.flatMap(({ health }) => health?.issues ?? [])
          .map(({ code, message = '' }) => ({ nodegroup, code: `${code}`, message })),
      ).flat();
    },
  ),
  fact('aws.podSubnets', 'The subnets that nodes and pods take addresses from.', list(PodSubnetType), podSubnets),
  fact(
    'aws.nodeLimits',
    'The nodes on which pods wait for an address from the VPC CNI.',
    list(NodeLimitType),
    nodeLimits,
  ),
  fact(
    'aws.discoversSubnets',
    'Whether the VPC CNI is known to use subnets tagged `kubernetes.io/role/cni`.',
    flag,
    (world) => ifKnown(() => discoversSubnets(world)) === true,
  ),
];
