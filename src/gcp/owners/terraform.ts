import type { Owner } from '../../fix/change.js';
import type { View } from '../../inventory/view.js';
import { gkeOf } from '../clusters.js';
import { type GkeCluster, networkOf } from '../kinds/clusters.js';
import { projectOf } from '../links.js';

const LABEL = 'goog-terraform-provisioned';

/** The owner of a cluster's own settings. */
export function clusterOwner(cluster: GkeCluster): Owner | undefined {
  const evidence = evidenceOf(cluster);
  if (!evidence) return undefined;
  const format = hasModuleTags(cluster) ? 'terraform-module' : 'terraform';
  const reverts = `The next \`terraform apply\` may undo a direct change to cluster ${cluster.name}.`;
  return { tool: 'terraform', evidence, format, reverts };
}

/**
 * A network's parts carry no mark, so the cluster's is the only hint. `edited` names a resource that exists: Terraform
 * leaves a new one alone.
 */
export function terraformOwner(view: View, network: string, edited?: string): Owner | undefined {
  const cluster = gkeOf(view);
  const evidence = evidenceOf(cluster);
  if (!evidence || networkOf(cluster) !== network) return undefined;
  const doubt = projectOf(network) === projectOf(cluster.selfLink) ? 'probably' : 'perhaps';
  return {
    tool: 'terraform',
    evidence: `${evidence} Terraform ${doubt} holds its network too.`,
    format: 'terraform',
    reverts: edited && `If Terraform holds ${edited}, its next apply will undo a direct change.`,
  };
}

/** The tag that the Terraform GKE module's firewall rules target. */
export function moduleTag({ name }: GkeCluster): string {
  return `gke-${name}`;
}

/** The module tags each pool's nodes with the cluster's name, and with that and the pool's. */
export function hasModuleTags(cluster: GkeCluster): boolean {
  const tag = moduleTag(cluster);
  return (cluster.nodePools ?? []).some(({ name, config }) =>
    [tag, `${tag}-${name}`].every((own) => config?.tags?.includes(own)),
  );
}

function evidenceOf(cluster: GkeCluster): string | undefined {
  if (cluster.resourceLabels?.[LABEL]) return `Cluster ${cluster.name} has the label ${LABEL}.`;
  if (!hasModuleTags(cluster)) return undefined;
  return `The node pools of ${cluster.name} have the network tags that the Terraform GKE module gives.`;
}
