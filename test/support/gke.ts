import type { Instance } from '../../src/gcp/kinds/compute.js';
import { linkTo } from '../../src/gcp/links.js';
import type { Report } from '../../src/index.js';
import { type GkeSample, gkeSample } from '../../src/sample/gke.js';
import { resourceAt } from '../../src/sample/gke-network.js';
import type { GkeOptions } from '../../src/sample/gke-options.js';

/** A cluster with the pod `client` on its first node, `server` on its second, and `neighbour` beside the client. */
export function gkeWithPods(options: GkeOptions = {}) {
  const sample = gkeSample(options);
  const podOn = (name: string, index: number) => {
    const nodes = sample.kubernetes.nodes.slice(index, index + 1);
    return `pod/apps/${sample.kubernetes.addWorkload({ namespace: 'apps', name, nodes }).pods[0]?.metadata?.name}`;
  };
  return Object.assign(sample, {
    client: podOn('client', 0),
    server: podOn('server', 1),
    neighbour: podOn('neighbour', 0),
  });
}

/** The ids of the causes, or the verdict if there are none. */
export function outcomeOf({ causes, verdict }: Report) {
  return causes.length > 0 ? causes.map(({ id }) => id).join(' ') : verdict;
}

export function tcp(...ports: string[]) {
  return [{ IPProtocol: 'tcp', ports }];
}

export const EVERYTHING = [{ IPProtocol: 'all' }];

interface VmOptions {
  address: string;
  tags?: string[];
  external?: string;
  region?: string;
  network?: string;
}

export function addVm(sample: GkeSample, name: string, options: VmOptions) {
  const { project, subnetPath, networkPath } = sample.plan;
  const { address, tags = [], external, region = sample.plan.region, network = networkPath } = options;
  const nic = { network: linkTo(network), subnetwork: linkTo(subnetPath), networkIP: address };
  const vm: Instance = {
    ...resourceAt(`projects/${project}/zones/${region}-b/instances/${name}`),
    status: 'RUNNING',
    tags: { items: tags },
    serviceAccounts: [{ email: `${name}@${project}.iam.gserviceaccount.com` }],
    networkInterfaces: [{ ...nic, accessConfigs: external ? [{ natIP: external }] : undefined }],
  };
  sample.instances.push(vm);
  return vm;
}
