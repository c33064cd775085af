import { suspendUntil } from '../../inventory/pending.js';
import { Unknown } from '../../inventory/unknown.js';
import { derived, type View } from '../../inventory/view.js';
import { configMaps, daemonSets } from '../../kubernetes/kinds/workloads.js';
import { type Addresses, ANYWHERE, addresses, familyOf, showAddresses } from '../../net/addresses.js';
import { RangeSet } from '../../net/range-set.js';
import { gkeOf } from '../clusters.js';
import { visibleNodes } from './nodes.js';
import type { Party } from './party.js';

export const AGENT = 'kube-system/ip-masq-agent';

/**
 * Towards these a pod keeps its address, unless the cluster says otherwise. GKE's list also has the documentation ranges,
 * which stand for public addresses throughout netdoctor.
 */
export const USUALLY_KEPT: Addresses = addresses(
  ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '169.254.0.0/16', '240.0.0.0/4'],
  ['192.0.0.0/24', '192.88.99.0/24', '198.18.0.0/15'],
);

/** The destinations towards which a pod keeps its own address. To the others it takes its node's. */
export const keptTowards = derived((view: View): Addresses => {
  const listed = listedRanges(view);
  if (listed) return listed;
  if (!gkeOf(view).networkConfig?.defaultSnatStatus?.disabled) return USUALLY_KEPT;
  return view.inventory.find(daemonSets, 'kube-system', AGENT) ? USUALLY_KEPT : ANYWHERE;
});

/** For a caller that is about to trace pods, and so knows that Kubernetes is being read. */
export function prefetchMasquerading({ inventory }: View): void {
  inventory.prefetch(configMaps, AGENT);
}

/** The agent's own list, if it has one. */
export function listedRanges(view: View): Addresses | undefined {
  const config = view.inventory.find(configMaps, AGENT, AGENT)?.data?.config;
  if (!config) return undefined;
  const ranges = parse(config)?.nonMasqueradeCIDRs;
  if (ranges === undefined) return undefined;
  if (Array.isArray(ranges) && ranges.every((range) => familyOf(String(range)))) return addresses(ranges);
  throw unreadable();
}

/** Pods with the addresses of their nodes. */
export function masqueraded(view: View, pods: Party): Party {
  const hosts =
    pods.addresses.size > 1
      ? [...visibleNodes(view).values()].filter(({ aliases }) => aliases.overlaps(pods.addresses))
      : [];
  const own = [pods.machine, ...hosts.filter((host) => host.class === pods.machine?.class)].flatMap(
    (host) => host?.primary ?? [],
  );
  const source = RangeSet.union(own);
  return {
    ...pods,
    label: `${pods.label} (masqueraded as ${showAddresses(source)})`,
    addresses: source,
    role: 'primary',
  };
}

let yaml: typeof import('js-yaml') | undefined;

// Few clusters have the ConfigMap, so the parser loads only for those that do.
function parse(config: string): { nonMasqueradeCIDRs?: unknown } | undefined {
  const parser =
    yaml ??
    suspendUntil(
      import('js-yaml').then((loaded) => {
        yaml = loaded;
      }),
    );
  try {
    return parser.load(config) as object | undefined;
  } catch {
    throw unreadable();
  }
}

function unreadable(): Unknown {
  return new Unknown({
    what: `ConfigMap ${AGENT} holds no valid list of ranges, so the source address of pods is not known.`,
    settle: 'Check it: kubectl get configmap -n kube-system ip-masq-agent -o yaml',
  });
}
