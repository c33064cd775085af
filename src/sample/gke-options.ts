export interface GkeOptions {
  name?: string;
  /** The cluster's id. GKE's rules and the node tag carry its first 8 characters. */
  id?: string;
  project?: string;
  /** The project that owns the network, for a Shared VPC. */
  hostProject?: string;
  region?: string;
  network?: string;
  /** How the control plane is attached: by VPC peering, or by Private Service Connect with Konnectivity agents. */
  controlPlane?: 'peering' | 'psc';
  dns?: 'kube-dns' | 'cloud-dns';
  /** NodeLocal DNSCache. */
  dnsCache?: boolean;
  dataplaneV2?: boolean;
  /** Calico, where there is no Dataplane V2. */
  networkPolicy?: boolean;
  intranodeVisibility?: boolean;
  /** Private nodes go out through Cloud NAT; the others have external addresses. */
  privateNodes?: boolean;
  /** Each takes a /24 of the pod range, so 5,000 need a /11, and a /19 for themselves. */
  nodes?: number;
  nodeRange?: string;
  podRange?: string;
  serviceRange?: string;
  controlPlaneRange?: string;
}

export type GkePlan = Required<GkeOptions> & Names;

/** The options with their defaults, and the names that follow from them. */
export function planOf(options: GkeOptions): GkePlan {
  const plan = {
    name: 'atlas',
    id: '7be41d09c3f2485a9d6e0b17a4c85f32',
    project: 'atlas-live',
    region: 'us-east4',
    network: 'core',
    controlPlane: 'peering',
    dns: 'kube-dns',
    dnsCache: false,
    dataplaneV2: false,
    networkPolicy: false,
    intranodeVisibility: false,
    privateNodes: true,
    nodes: 3,
    nodeRange: '10.20.0.0/19',
    podRange: '10.64.0.0/11',
    serviceRange: '10.30.0.0/19',
    controlPlaneRange: '172.20.8.0/28',
    ...options,
  } as const;
  const { name, id, project, region, network, hostProject = project } = plan;
  const prefix = `gke-${name}-${id.slice(0, 8)}`;
  return {
    ...plan,
    hostProject,
    prefix,
    nodeTag: `${prefix}-node`,
    zone: `${region}-b`,
    networkPath: `projects/${hostProject}/global/networks/${network}`,
    subnetPath: `projects/${hostProject}/regions/${region}/subnetworks/${name}-nodes`,
    serviceAccount: `${name}-nodes@${project}.iam.gserviceaccount.com`,
  };
}

type Names = Record<'prefix' | 'nodeTag' | 'zone' | 'networkPath' | 'subnetPath' | 'serviceAccount', string>;
