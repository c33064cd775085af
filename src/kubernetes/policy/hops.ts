import type { World } from '../../facts/world.js';
import type { Flow } from '../../trace/endpoint.js';
import type { Hop } from '../../trace/path.js';

export function policyHops(_world: World, _flow: Flow, _direction: 'ingress' | 'egress'): Hop[] {
  return [];
}
