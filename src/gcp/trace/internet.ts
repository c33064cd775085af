import type { Proposal } from '../../fix/change.js';
import { ifKnown, Unknown } from '../../inventory/unknown.js';
import type { View } from '../../inventory/view.js';
import { type Addresses, addresses, showAddresses } from '../../net/addresses.js';
import { shell } from '../../text/shell.js';
import { countOf, listOf } from '../../text/words.js';
import { allowed, denied, type Hop } from '../../trace/path.js';
import type { CloudNatChange, PrivateGoogleAccessChange } from '../changes/types.js';
import { instances } from '../kinds/compute.js';
import { onNetwork } from '../kinds/define.js';
import { type Nat, type Router, type RouterStatus, routerStatus, routers } from '../kinds/network.js';
import { nameOf, pathOf, placeOf, projectOf } from '../links.js';
import { GOOGLE_APIS, GOOGLE_DEFAULT_DOMAINS, podRanges, subnetAt } from '../ranges.js';
import type { Machine } from './machine.js';
import { describe, type Party } from './party.js';
import { routersOf } from './route-table.js';

export const NAT = 'NAT';

type Placed = Party & { machine: Machine };

interface Gateway {
  router: Router;
  nat: Nat;
}

/** How a packet that is routed to the internet gateway gets a public source, or does without one. */
export function internetHop(view: View, from: Placed, destinations: Addresses, port: number): Hop {
  const { machine } = from;
  if (usesOwnAddress(from)) return allowed(NAT, 'its own external address');
  const subnet = nameOf(machine.subnetwork);
  const isToGoogle = GOOGLE_APIS.covers(destinations) || (port === 443 && GOOGLE_DEFAULT_DOMAINS.covers(destinations));
  if (isToGoogle && subnetAt(view, machine.subnetwork).privateIpGoogleAccess)
    return allowed(NAT, `Private Google Access on subnet ${subnet}`);

  const gateways = gatewaysOf(view, machine);
  const serving = gateways.find(({ nat }) => whyNot(view, nat, from) === undefined);
  // Cloud NAT turns Private Google Access on for the ranges that it serves.
  if (serving)
    return isToGoogle
      ? allowed(NAT, `Private Google Access through Cloud NAT ${serving.nat.name}`)
      : gatewayHop(view, serving);
  const evidence = gateways.map(({ nat }) => `Cloud NAT ${nat.name} ${whyNot(view, nat, from)}.`);
  if (from.role === 'alias')
    evidence.push(
      `The pod's address is not masqueraded, so a gateway must serve the pod range ${listOf(ifKnown(() => podRanges(view)) ?? [showAddresses(from.addresses)])}.`,
    );
  if (isToGoogle) {
    const change: PrivateGoogleAccessChange = { type: 'gcp.private-google-access', subnetwork: machine.subnetwork };
    return denied(NAT, 'Private Google Access is off', {
      code: 'nat',
      resource: `${subnet}/private-google-access`,
      summary: `Subnet ${subnet} has neither Private Google Access nor Cloud NAT, so ${describe(from)} cannot reach Google's APIs at ${showAddresses(destinations)}.`,
      evidence,
      propose: () => ({ changes: [change] }),
    });
  }
  return denied(NAT, `no external address, and no Cloud NAT for subnet ${subnet}`, {
    code: 'nat',
    resource: `${machine.region}/${subnet}`,
    summary: `No Cloud NAT in ${machine.region} serves ${describe(from)} in subnet ${subnet}, which has no external address, so it cannot reach ${showAddresses(destinations)}.`,
    evidence: gateways.length > 0 ? evidence : [...gatewaysElsewhere(view, machine), ...evidence],
    propose: () => proposeGateway(view, machine, gateways),
  });
}

/** The addresses that the internet sees of a sender; none if it has no way out. */
export function publicAddressesOf(view: View, from: Placed): Addresses | undefined {
  const isOwn = usesOwnAddress(from);
  const serving = isOwn ? undefined : gatewaysOf(view, from.machine).find(({ nat }) => !whyNot(view, nat, from));
  if (!isOwn && !serving) return undefined;
  const status = serving && statusOf(view, serving);
  const seen = isOwn ? from.machine.external : addresses(status?.autoAllocatedNatIps, status?.userAllocatedNatIps);
  if (seen && !seen.isEmpty) return seen;
  const command = serving ? routerStatus.command(routers.id(serving.router)) : instances.command(undefined);
  throw new Unknown({
    what: `The public address of ${from.label} is not known.`,
    settle: `Find it with: ${shell(command)}`,
  });
}

// An external address stands for the primary address only, never for an alias range.
function usesOwnAddress({ machine, role }: Placed): boolean {
  return machine.external !== undefined && role !== 'alias';
}

function gatewaysOf(view: View, machine: Machine): Gateway[] {
  return routersOf(view, machine).flatMap((router) => (router.nats ?? []).map((nat) => ({ router, nat })));
}

function gatewaysElsewhere({ inventory }: View, { network }: Machine): string[] {
  return inventory
    .listing(routers, onNetwork(network))
    .items.filter((router) => pathOf(router.network) === network)
    .flatMap(({ nats = [], selfLink }) =>
      nats.map(({ name }) => `Cloud NAT ${name} serves ${nameOf(placeOf(selfLink))} only.`),
    );
}

function whyUnfit({ type, endpointTypes = [] }: Nat): string | undefined {
  if (type === 'PRIVATE') return 'is a private gateway, which gives no internet access';
  return endpointTypes.length > 0 && !endpointTypes.includes('ENDPOINT_TYPE_VM') ? 'does not serve VMs' : undefined;
}

function whyNot(view: View, nat: Nat, { machine, role, addresses: own }: Placed): string | undefined {
  const { sourceSubnetworkIpRangesToNat: mode, subnetworks = [] } = nat;
  if (whyUnfit(nat) || mode === 'ALL_SUBNETWORKS_ALL_IP_RANGES') return whyUnfit(nat);
  if (mode === 'ALL_SUBNETWORKS_ALL_PRIMARY_IP_RANGES')
    return role === 'alias' ? 'serves primary ranges only' : undefined;
  const entry = subnetworks.find(
    ({ name }) => (pathOf(name) || name) === (pathOf(name) ? machine.subnetwork : nameOf(machine.subnetwork)),
  );
  if (!entry) return `does not list subnet ${nameOf(machine.subnetwork)}`;
  const { sourceIpRangesToNat: kinds = ['ALL_IP_RANGES'], secondaryIpRangeNames = [] } = entry;
  if (kinds.includes('ALL_IP_RANGES')) return undefined;
  if (role !== 'alias')
    return kinds.includes('PRIMARY_IP_RANGE') ? undefined : "does not serve the subnet's primary range";
  const secondary = subnetAt(view, machine.subnetwork).secondaryIpRanges ?? [];
  const served = secondary.filter(({ rangeName }) => secondaryIpRangeNames.includes(rangeName));
  return addresses(served.map(({ ipCidrRange }) => ipCidrRange)).covers(own)
    ? undefined
    : 'does not serve the pod range';
}

function statusOf(view: View, { router, nat }: Gateway): NonNullable<RouterStatus['natStatus']>[number] | undefined {
  return view.inventory.list(routerStatus, routers.id(router))[0]?.natStatus?.find(({ name }) => name === nat.name);
}

function gatewayHop(view: View, gateway: Gateway): Hop {
  const { router, nat } = gateway;
  // A gateway that allots its own addresses adds more as it needs them.
  const status =
    nat.natIpAllocateOption === 'MANUAL_ONLY' ? statusOf(view, gateway) : ifKnown(() => statusOf(view, gateway));
  const lacking = status?.minExtraNatIpsNeeded ?? 0;
  const ports = nat.enableDynamicPortAllocation ? (nat.maxPortsPerVm ?? 65536) : (nat.minPortsPerVm ?? 64);
  if (lacking === 0) {
    const notCovered = `Whether a node uses up its ${ports} Cloud NAT ports, which all its pods share.`;
    return allowed(NAT, `Cloud NAT ${nat.name}`, notCovered);
  }
  const needed = countOf(lacking, 'more address', 'more addresses');
  const place = [
    `--router=${router.name}`,
    `--region=${router.selfLink.split('/').at(-3)}`,
    `--project=${projectOf(router.selfLink)}`,
  ];
  const pool = [...(nat.natIps ?? []).map(nameOf), 'NEW_ADDRESS'].join(',');
  const update = shell(
    'gcloud',
    'compute',
    'routers',
    'nats',
    'update',
    nat.name,
    ...place,
    `--nat-external-ip-pool=${pool}`,
  );
  const hop = denied(NAT, `Cloud NAT ${nat.name} is short of ports`, {
    code: 'nat',
    resource: `${router.name}/${nat.name}`,
    summary: `Cloud NAT ${nat.name} on router ${router.name} needs ${needed} to give every VM its ports, so some connections time out.`,
    evidence: [`Its status has minExtraNatIpsNeeded: ${lacking}.`],
    propose: () => ({
      advice: `Reserve ${needed}, add them to any allow-list that names the present ones, then run: ${update}`,
    }),
  });
  return { ...hop, status: 'partial' };
}

function proposeGateway(view: View, machine: Machine, gateways: Gateway[]): Proposal {
  const { network, region, subnetwork } = machine;
  const fit = gateways.filter(({ nat }) => !whyUnfit(nat));
  const forAll = fit.find(({ nat }) => nat.sourceSubnetworkIpRangesToNat?.startsWith('ALL_SUBNETWORKS'));
  const existing =
    forAll ?? fit.find(({ nat }) => nat.subnetworks?.some(({ name }) => pathOf(name) === subnetwork)) ?? fit[0];
  const router = existing?.router ?? routersOf(view, machine).find(({ bgpPeers }) => !bgpPeers?.length);
  const change: CloudNatChange = {
    type: 'gcp.cloud-nat',
    network,
    region,
    subnetwork,
    router: router?.name ?? `netdoctor-${nameOf(network).slice(0, 46)}-router`,
    name: existing?.nat.name ?? `netdoctor-${nameOf(subnetwork).slice(0, 49)}-nat`,
    createsRouter: !router,
    ...(forAll && { allSubnets: true }),
  };
  return { changes: [change] };
}
