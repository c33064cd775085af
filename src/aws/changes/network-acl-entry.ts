import type { NetworkAclEntry as Entry } from '@aws-sdk/client-ec2';
import type { ChangeKind, RenderContext } from '../../fix/change.js';
import { PROTOCOLS, type Protocol } from '../../net/ports.js';
import { hclName } from '../../text/hcl.js';
import type { AwsApi, Call } from '../api.js';
import { networkAcls } from '../kinds/network.js';
import { ownerOf } from '../owners.js';
import { cliForm } from './forms/cli.js';
import { cloudFormationForm } from './forms/manifests.js';
import { terraformAddition } from './forms/terraform.js';
import { editOf, findInVpc, showRange, tryOut } from './resources.js';

/** An entry that allows. */
export interface NetworkAclEntry {
  type: 'aws.network-acl-entry';
  aclId: string;
  egress: boolean;
  ruleNumber: number;
  protocol: Protocol;
  fromPort: number;
  toPort: number;
  cidr: string;
}

/** What has the number, and the denies of that direction, since the number was chosen to win over just those. */
interface Entries {
  own: string | null;
  denies: string[];
}

export const networkAclEntry: ChangeKind<NetworkAclEntry, AwsApi, Entries> = {
  type: 'aws.network-acl-entry',
  provider: 'aws',
  permissions: ['ec2:CreateNetworkAclEntry', 'ec2:DeleteNetworkAclEntry'],
  resource: ({ aclId }) => aclId,
  slot: ({ aclId, egress, ruleNumber }) => `${aclId} ${egress} ${ruleNumber}`,
  describe: (change) =>
    `Add ${change.egress ? 'outbound' : 'inbound'} rule ${change.ruleNumber} to network ACL ${change.aclId}: allow ${trafficOf(change)}.`,
  effect: (change) =>
    `Lets ${trafficOf(change)} ${change.egress ? 'out of' : 'into'} every subnet that uses ${change.aclId}.`,
  simulate: (change) => [
    editOf(networkAcls, change.aclId, (acl) => ({ ...acl, Entries: [...(acl.Entries ?? []), entryOf(change)] })),
  ],
  owner: ({ aclId }, view) => ownerOf({ id: aclId, tags: findInVpc(view, networkAcls, aclId)?.Tags }),
  creates: () => true,
  reverts: () => ({
    terraform: 'If the ACL has inline ingress or egress blocks, the next `terraform apply` removes this entry.',
  }),
  render: (changes, context) => ({
    cli: cliForm(changes.map(create), context.view, context.view.settings.networkProfile),
    terraform: changes.map((change) => terraformOf(change, context)).join('\n\n'),
    ...cloudFormationForm(
      context.owner,
      changes.map((change) => ['NetworkAclEntry', create(change)[2]]),
    ),
  }),
  read({ aclId, egress, ruleNumber }, view) {
    const entries = (findInVpc(view, networkAcls, aclId)?.Entries ?? []).filter((entry) => entry.Egress === egress);
    const own = entries.find((entry) => entry.RuleNumber === ruleNumber);
    return {
      own: own ? show(own) : null,
      denies: entries
        .filter((entry) => entry.RuleAction === 'deny')
        .map(show)
        .sort(),
    };
  },
  standing(change, { own }) {
    if (own === null) return 'absent';
    return own === show(entryOf(change)) ? 'made' : 'altered';
  },
  dryRun: (change, api) => tryOut(api.network ?? api, create(change)),
  async apply(change, api) {
    await (api.network ?? api).call(...create(change));
  },
  async revert({ aclId, egress, ruleNumber }, api) {
    await (api.network ?? api).call('ec2', 'DeleteNetworkAclEntry', {
      NetworkAclId: aclId,
      Egress: egress,
      RuleNumber: ruleNumber,
    });
  },
};

function create(change: NetworkAclEntry): Call {
  return ['ec2', 'CreateNetworkAclEntry', { NetworkAclId: change.aclId, ...entryOf(change) }];
}

// An ACL knows no ports for other protocols than TCP and UDP.
function entryOf({ egress, ruleNumber, protocol, fromPort, toPort, cidr }: NetworkAclEntry): Entry {
  return {
    Egress: egress,
    RuleNumber: ruleNumber,
    RuleAction: 'allow',
    Protocol: String(PROTOCOLS[protocol]),
    PortRange: protocol === 'sctp' ? undefined : { From: fromPort, To: toPort },
    CidrBlock: cidr,
  };
}

function show({ RuleNumber, RuleAction, Protocol, PortRange, CidrBlock, Ipv6CidrBlock }: Entry): string {
  return [RuleNumber, RuleAction, Protocol, PortRange?.From, PortRange?.To, CidrBlock ?? Ipv6CidrBlock].join(' ');
}

function trafficOf(change: NetworkAclEntry): string {
  return `${change.protocol === 'sctp' ? 'all SCTP' : showRange(change)} ${change.egress ? 'to' : 'from'} ${change.cidr}`;
}

function terraformOf(change: NetworkAclEntry, context: RenderContext): string {
  const { aclId, egress, ruleNumber, cidr } = change;
  const { Protocol, PortRange } = entryOf(change);
  const direction = egress ? 'egress' : 'ingress';
  const body = {
    rule_number: ruleNumber,
    egress,
    rule_action: 'allow',
    protocol: Protocol,
    from_port: PortRange?.From,
    to_port: PortRange?.To,
    cidr_block: cidr,
  };
  const name = hclName(aclId, direction, ruleNumber);
  return terraformAddition(
    { type: 'aws_network_acl_rule', name, parent: ['network_acl_id', aclId], body, inline: direction },
    context,
  );
}
