import type { Protocol } from '../../net/ports.js';
import type { Tags } from '../tags.js';

// One model over Classic, Network and Application Load Balancers. What is a method needs a read of its own.

export interface Balancer {
  /** The ARN, or a Classic's name. */
  id: string;
  name: string;
  /** For a sentence: "NLB api-main". */
  label: string;
  type: 'classic' | 'network' | 'application';
  dnsName: string;
  vpcId: string;
  internetFacing: boolean;
  /** What AWS says, where it has failed or is impaired. */
  impairment?: string;
  subnetIds: string[];
  groups: string[];
  /** PrivateLink clients skip the inbound rules of those groups. */
  exemptsPrivateLink?: boolean;
  /** The description of its network interfaces. */
  description: string;
  /** Target groups; for a Classic, one for each listener. */
  pools(): Pool[];
  listeners(): Listener[];
  tags(): Tags;
}

export interface Listener {
  port: number;
  protocols: Protocol[];
  /** Where it forwards to. None if it only redirects or answers by itself. */
  pools(): Pool[];
}

export interface Pool {
  /** The target group's ARN, or a Classic's name. */
  id: string;
  label: string;
  targetType: string;
  /** Undefined when checks are off. */
  check?: { protocol: string; path?: string; codes?: string };
  members(): Member[];
  keepsClientAddress(): boolean;
  /** Whether that is a setting, which it is not for UDP. */
  canDropClientAddress: boolean;
  crossesZones(): boolean;
}

/** A registered target. */
export interface Member {
  /** An instance's id, an address or an ARN. */
  id: string;
  /** The port on the wire. */
  port: number;
  checkPort: number;
  /** As elbv2 words it: `healthy`, `unhealthy`, `initial`, `unused`, `draining`, `unavailable`. */
  state: string;
  reason?: string;
  description?: string;
}
