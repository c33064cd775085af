import type { ChangeKind } from '../../fix/change.js';

export const changes: ChangeKind[] = [];
