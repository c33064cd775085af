import type { Kind } from '../../inventory/kind.js';
import * as traffic from './traffic.js';
import * as workloads from './workloads.js';

export const kinds: Kind[] = [workloads, traffic].flatMap((table): Kind[] => Object.values(table));
