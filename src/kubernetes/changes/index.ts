import type { ChangeKind } from '../../fix/change.js';
import { argument } from './argument.js';
import { networkPolicy } from './network-policy.js';

export const changes: ChangeKind[] = [argument, networkPolicy];
