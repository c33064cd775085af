import type { NetworkAcl, NetworkAclEntry, Subnet } from '@aws-sdk/client-ec2';
import { range, sortBy } from 'es-toolkit';
import type { Proposal } from '../../fix/change.js';
import { indexBy } from '../../inventory/index-by.js';
import { Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { type Addresses, ANYWHERE, addresses } from '../../net/addresses.js';
import type { Packets } from '../../net/packets.js';
import { type Ports, portRange, showPorts } from '../../net/ports.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import { hopOf, judge, type Rule } from '../../trace/filter.js';
import { nearMisses } from '../../trace/near-miss.js';
import type { Hop } from '../../trace/path.js';
import type { NetworkAclEntry as NewEntry } from '../changes/network-acl-entry.js';
import { networkAcls } from '../kinds/network.js';
import { unplacedDoubt } from './group-rules.js';
import { inSeries } from './merge.js';
import { blocksFor, isFor, isUnplaced, type Place, portsOfRule, showPart, showService, type Trip } from './place.js';

export const ACL_HOPS = { request: 'network ACL', reply: 'reply ACL' };

type Way = keyof typeof ACL_HOPS;

/** One crossing of a subnet's border. An entry names only the far side, and the destination port. */
interface Pass {
  trip: Trip;
  way: Way;
  subnet: Subnet;
  egress: boolean;
  peer: Place;
  ports: Ports;
}

interface AclRule extends Rule {
  number: number;
}

const FINAL = 32767;
const ENTRY_QUOTA = 20;

/** ACLs are stateless: the request and the reply each leave one subnet and enter the other. */
export function aclHop(view: View, trip: Trip, way: Way): Hop | undefined {
  if (trip.from.subnet?.SubnetId === trip.to.subnet?.SubnetId || (way === 'reply' && trip.oneWay)) return undefined;
  const [sender, receiver] = way === 'request' ? [trip.from, trip.to] : [trip.to, trip.from];
  const ports = way === 'request' ? portRange(trip.port) : trip.from.ephemeral;
  const passes = [
    sender.subnet && { subnet: sender.subnet, egress: true, peer: receiver },
    receiver.subnet && { subnet: receiver.subnet, egress: false, peer: sender },
  ];
  const hop = inSeries(passes.flatMap((pass) => (pass ? passHop(view, { ...pass, trip, way, ports }) : [])));
  return hop && { ...hop, detail: hop.detail.replaceAll('; allowed by', ' and') };
}

function passHop(view: View, pass: Pass): Hop {
  const { trip, way, egress, peer, ports } = pass;
  const acl = aclOf(view, pass.subnet);
  const side = egress ? 'destinations' : 'sources';
  const rules = rulesOf(view, acl, pass);
  const packets: Packets = { sources: ANYWHERE, destinations: ANYWHERE, [side]: peer.addresses, ports };
  return hopOf(ACL_HOPS[way], judge(packets, rules), (rule, blocked) => {
    const peers = `${egress ? 'to' : 'from'} ${showPart(peer, blocked[side])}`;
    const what = way === 'request' ? showService(trip) : `replies on ${trip.protocol}/${showPorts(blocked.ports)}`;
    const decider = rule.number === FINAL ? 'no entry allows them' : `entry ${rule.number} denies them`;
    const partly = !blocked.ports.covers(ports);
    return {
      detail: `${acl.NetworkAclId} drops ${what} ${egress ? 'outbound' : 'inbound'}`,
      finding: {
        code: 'network-acl',
        resource: `${acl.NetworkAclId}`,
        summary: `Network ACL ${acl.NetworkAclId} drops ${egress ? 'outbound' : 'inbound'} ${way === 'request' ? `packets on ${what}` : what} ${peers}: ${decider}.`,
        evidence: [
          ...(way === 'reply' ? [whyReplies(trip, partly)] : []),
          ...nearMisses(blocked, rules, side),
          `It guards ${listOf(subnetsOfAcl(acl).map(String))}.`,
        ],
        propose: () => proposeEntries(acl, pass, rule.number, blocked[side], blocked.ports),
      },
    };
  });
}

function whyReplies(trip: Trip, partly: boolean): string {
  const effect = partly ? ' Only some of them are dropped, so connections fail now and then.' : '';
  return `ACLs are stateless: replies from ${showService(trip)} need an entry for the client's ports, ${showPorts(trip.from.ephemeral)}.${effect}`;
}

const subnetsOfAcl = (acl: NetworkAcl): (string | undefined)[] => (acl.Associations ?? []).map((one) => one.SubnetId);

function aclOf({ inventory }: View, { VpcId, SubnetId }: Subnet): NetworkAcl {
  const { items, gap } = inventory.listing(networkAcls, VpcId);
  const acl = indexBy(items, subnetsOfAcl).get(SubnetId)?.[0];
  if (acl) return acl;
  throw new Unknown(
    gap ?? {
      what: `The network ACL of ${SubnetId} is not among those that could be read.`,
      settle: `Read it as the VPC's owner, with --network-profile: ${shell(networkAcls.command(VpcId))}`,
    },
  );
}

const blockOf = derived((_view: View, entry: NetworkAclEntry): Addresses => addresses(entry.CidrBlock));

function rulesOf(view: View, acl: NetworkAcl, { trip, egress, peer }: Pass): AclRule[] {
  const direction = `${acl.NetworkAclId} ${egress ? 'outbound' : 'inbound'}`;
  const rules = entriesOf(acl, egress)
    .filter(({ Protocol }) => isFor(trip, Protocol))
    .map((entry): AclRule => {
      const { RuleNumber: number = FINAL, Protocol, PortRange } = entry;
      const [name, action] = [`${direction} ${number}`, entry.RuleAction === 'allow' ? 'allow' : 'deny'] as const;
      const ports = portsOfRule(Protocol, PortRange?.From, PortRange?.To);
      const block = blockOf(view, entry);
      const doubt = isUnplaced(peer) && action === 'allow' ? unplacedDoubt(name, peer.label, block) : undefined;
      return {
        name,
        number,
        action,
        doubt,
        match: { ports, [egress ? 'destinations' : 'sources']: doubt ? ANYWHERE : block },
      };
    });
  return [...rules, { name: `${direction} *`, number: FINAL, action: 'deny', match: {} }];
}

function entriesOf({ Entries = [] }: NetworkAcl, egress: boolean): NetworkAclEntry[] {
  const own = Entries.filter(({ Egress = false, RuleNumber = FINAL }) => Egress === egress && RuleNumber < FINAL);
  return sortBy(own, ['RuleNumber']);
}

function proposeEntries(acl: NetworkAcl, pass: Pass, deny: number, blocked: Addresses, ports: Ports): Proposal {
  const { trip, egress, peer } = pass;
  const { protocol } = trip;
  const aclId = `${acl.NetworkAclId}`;
  const taken = entriesOf(acl, egress).map(({ RuleNumber = 0 }) => RuleNumber);
  const wanted = blocksFor(peer, blocked).flatMap((cidr) =>
    ports.ranges.map(([fromPort, toPort]) => ({ cidr, fromPort, toPort })),
  );
  // Just ahead of the deny that matched, so that every other entry keeps its say.
  const ceiling = deny === FINAL ? Math.min(FINAL, (taken.at(-1) ?? 90) + 10 + wanted.length) : deny;
  const free = range(ceiling - 1, Math.max(0, ceiling - 100), -1).filter((number) => !taken.includes(number));
  const entry = `an ${egress ? 'outbound' : 'inbound'} entry that allows ${pass.way === 'request' ? showService(trip) : `ports ${showPorts(ports)}`} for ${isUnplaced(peer) ? "the internet's addresses" : peer.label}`;
  if (isUnplaced(peer) || protocol === 'ipip') return { advice: `Add to ${aclId} ${entry}.` };
  if (free.length < wanted.length)
    return { advice: `Renumber entry ${deny} of ${aclId}, and put ahead of it ${entry}.` };
  if (taken.length <= ENTRY_QUOTA && taken.length + wanted.length > ENTRY_QUOTA)
    return {
      advice: `${aclId} needs ${entry}, but is at the default quota of ${ENTRY_QUOTA}. Remove one, or raise the quota.`,
    };
  return {
    advice:
      deny === FINAL
        ? undefined
        : `Someone wrote entry ${deny} of ${aclId} to deny this. Ask why before you overrule it.`,
    changes: wanted.map(
      (part, at): NewEntry => ({
        type: 'aws.network-acl-entry',
        aclId,
        egress,
        ruleNumber: free[at] as number,
        protocol,
        ...part,
      }),
    ),
  };
}
