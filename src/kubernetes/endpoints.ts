import type { V1Node, V1Pod } from '@kubernetes/client-node';
import { Unknown } from '../inventory/unknown.js';
import type { View } from '../inventory/view.js';
import type { Protocol } from '../net/ports.js';
import { shell } from '../text/shell.js';
import { type Endpoint, ipv4, type NodeIdentity } from '../trace/endpoint.js';
import { keyOf } from './kinds/define.js';
import { nodes } from './kinds/workloads.js';

export function podEndpoint(view: View, pod: V1Pod): Endpoint {
  const { metadata = {}, spec, status } = pod;
  const { namespace = '', name = '', labels = {}, annotations = {}, ownerReferences } = metadata;
  if (!status?.podIP) {
    throw new Unknown({
      what: `Pod ${keyOf(pod)} has no address, so there is no path to trace.`,
      settle: `See why: ${shell('kubectl', 'describe', 'pod', '-n', namespace, name)}`,
    });
  }
  const ports = (spec?.containers ?? []).flatMap((container) => container.ports ?? []);
  const node = view.inventory.listing(nodes).gap
    ? undefined
    : view.inventory.find(nodes, undefined, spec?.nodeName ?? '');
  return {
    label: `pod ${namespace}/${name}`,
    addresses: ipv4(status.podIP),
    pod: {
      namespace,
      name,
      labels,
      annotations,
      hostNetwork: spec?.hostNetwork === true,
      ownerKind: ownerReferences?.find((owner) => owner.controller)?.kind,
      ports: ports.map((port) => ({ name: port.name, port: port.containerPort, protocol: protocolOf(port) })),
    },
    // The pod itself says enough about its node where Nodes may not be listed.
    node: node ? identityOf(node) : { name: spec?.nodeName ?? '', address: status.hostIP ?? '', labels: {} },
  };
}

export function nodeEndpoint(node: V1Node): Endpoint {
  const identity = identityOf(node);
  return { label: `node ${identity.name}`, addresses: ipv4(identity.address), node: identity };
}

export function protocolOf({ protocol }: { protocol?: string }): Protocol {
  return (protocol ?? 'TCP').toLowerCase() as Protocol;
}

export function isReady({ status }: V1Pod | V1Node): boolean {
  return status?.conditions?.some(({ type, status: value }) => type === 'Ready' && value === 'True') ?? false;
}

function identityOf({ metadata, spec, status }: V1Node): NodeIdentity {
  const internal = (status?.addresses ?? []).filter(({ type }) => type === 'InternalIP').map(({ address }) => address);
  return {
    name: metadata?.name ?? '',
    address: internal.find((address) => !address.includes(':')) ?? internal[0] ?? '',
    labels: metadata?.labels ?? {},
    providerId: spec?.providerID,
  };
}
