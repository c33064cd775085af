import type { ChangeKind } from '../../fix/change.js';
import { networkPolicy } from './network-policy.js';

export const changes: ChangeKind[] = [networkPolicy];
