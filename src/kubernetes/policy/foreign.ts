import type { World } from '../../facts/world.js';
import { mapTogether, together } from '../../inventory/pending.js';
import { attempt, type Gap, Unknown } from '../../inventory/unknown.js';
import { derived } from '../../inventory/view.js';
import { shell } from '../../text/shell.js';
import { listOf } from '../../text/words.js';
import { keyOf } from '../kinds/define.js';
import { customResourceDefinitions } from '../kinds/extensions.js';
import { type ForeignPolicy, foreignPolicies } from '../kinds/policies.js';
import { statedEnforcement } from './enforcement.js';

/** The kinds of policy, other than NetworkPolicy, that the cluster may have. The cloud's word stands in for the CRDs. */
export const installedPolicyKinds = derived((world: World): ForeignPolicy[] => {
  const { inventory } = world;
  const [{ gap }, stated] = together(
    () => inventory.listing(customResourceDefinitions),
    () => statedEnforcement(world)?.otherKinds,
  );
  const isDefined = (name: string): boolean =>
    !(gap && stated) && inventory.find(customResourceDefinitions, undefined, name) !== undefined;
  return foreignPolicies.filter(
    ({ kind }) => inventory.holds(kind) || stated?.includes(kind.resource) || isDefined(kind.resource),
  );
});

/** Why NetworkPolicies may not have the last word on a pod of this namespace, if they may not. */
export const foreignPolicyGap = derived((view: World, namespace: string): Gap | undefined => {
  const kinds = attempt(() => installedPolicyKinds(view));
  if (kinds instanceof Unknown) return kinds.gap;
  return mapTogether(kinds, ({ kind, namespaced }): Gap | undefined => {
    const scope = namespaced ? namespace : undefined;
    // One read of all namespaces serves every later one.
    view.inventory.prefetch(kind);
    const { items, gap } = view.inventory.listing(kind, scope);
    if (items.length === 0) return gap;
    return {
      what: `The ${kind.noun} ${listOf(items.map(keyOf), 4)} can deny or allow traffic too, and are not evaluated.`,
      settle: `Read them: ${shell('kubectl', 'get', kind.resource, scope && ['-n', scope], '-o', 'yaml')}`,
    };
  }).find(Boolean);
});
