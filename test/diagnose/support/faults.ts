import type { Flavour } from './clusters.js';
import { EKS_FAULTS, KOPS_FAULTS } from './faults-aws.js';
import { GKE_FAULTS } from './faults-gke.js';
import { KUBERNETES_FAULTS } from './faults-kubernetes.js';

const OWN = { kops: KOPS_FAULTS, eks: EKS_FAULTS, gke: GKE_FAULTS };

export function faultsOf(flavour: Flavour) {
  return Object.entries({ ...OWN[flavour], ...KUBERNETES_FAULTS });
}
