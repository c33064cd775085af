import type { Kind } from '../../inventory/kind.js';

export const kinds: Kind[] = [];
