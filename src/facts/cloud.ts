import type { Endpoint, Flow } from '../trace/endpoint.js';
import type { Hop, Target } from '../trace/path.js';
import type { Balancing } from './balancing.js';
import type { Host } from './hosts.js';
import type { World } from './world.js';

/** The questions that every cloud answers, each in its own way. Any answer may throw `Unknown`. */
export interface Cloud {
  /** Starts the reads that a trace to or from a pod will need, while Kubernetes is still being asked for the pod. */
  prefetch(world: World): void;
  /** The cloud's hops for a flow and its reply, with pod addresses masqueraded or tunnelled as the cluster does. */
  cross(world: World, flow: Flow): Hop[];
  /** Equal for endpoints that the cloud's rules and routes tell apart by address alone. */
  classOf(world: World, endpoint: Endpoint): string;
  /** A virtual machine, by its name or id. Throws `UsageError` if there is none. */
  instance(world: World, name: string): Endpoint;
  /** The cluster's worker machines as the cloud sees them, merged by class. Needs no Kubernetes access. */
  workers(world: World): Endpoint[];
  /** The same machines one by one, each with the time at which it started. */
  machines(world: World): { name: string; address: string; started?: string }[];
  /** What a new machine calls, besides the API server, before it can become a Node. */
  joinTargets(world: World): Target[];
  /** A server by its name. One of the cloud's own is reached as the cloud serves it. */
  hostTarget(world: World, host: Host): Target;
  /** Where the API server's calls to webhooks and kubelets start. */
  controlPlane(world: World): Endpoint[];
  /** The API server as a client dials it: at `dialled` if that is known, else wherever this client would. */
  apiServer(world: World, dialled?: { host: string; port: number }): ApiServer;
  /** Undefined where the cloud does not say, and the cluster's DaemonSets must. */
  enforcement(world: World): Enforcement | undefined;
  nameservice(world: World): Nameservice;
  balancing: Balancing;
}

export interface ApiServer extends Target {
  /** One line for each way in, with the sources that it admits. */
  admitted: string[];
  /** It is dialled at the `kubernetes` Service's address, as only the cluster's own members do. */
  isClusterAddress?: boolean;
  /** Flows that must work for any client to be served, such as a load balancer's health checks. */
  prerequisites: { from: Endpoint; to: Target }[];
}

/** What enforces NetworkPolicies. */
export interface Enforcement {
  /** Undefined when nothing does. */
  engine?: string;
  ipBlockMatchesPods: boolean;
  /** Pods that the engine leaves alone. */
  skips?(pod: Endpoint): boolean;
  /** The setting, if one is on, by which a pod that no policy selects can neither send nor receive. */
  closedBy?: string;
  /** The other kinds of policy that it enforces, as `PLURAL.GROUP`, where the cloud's settings tell them all. */
  otherKinds?: string[];
}

export interface Nameservice {
  /** The address of the resolver that nodes use, and that cluster DNS forwards to. */
  nodeResolver: string;
  /** Set where the cloud gives pods another nameserver than the kube-dns Service, which is then not used. */
  podResolver?: string;
}
