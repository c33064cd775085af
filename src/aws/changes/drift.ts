import type { Owner } from '../../fix/change.js';
import type { View } from '../../inventory/view.js';
import { ownerOf } from '../owners.js';
import { findGroup } from '../scaling-groups.js';

/** The owner of an Auto Scaling group, for drift that it does not see and that is therefore mended directly. */
export function unawareOwner({ group }: { group: string }, view: View): Owner | undefined {
  const owner = ownerOf({ id: group, name: group, tags: findGroup(view, group)?.Tags });
  return owner && { ...owner, format: 'cli' };
}
