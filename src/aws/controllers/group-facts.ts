import type { SecurityGroup } from '@aws-sdk/client-ec2';
import { ChangeType } from '../../facts/shapes.js';
import { flag, list, optional, shape, text, type Value, whole } from '../../facts/types.js';
import type { View } from '../../inventory/view.js';
import { argumentChange } from '../../kubernetes/changes/argument.js';
import { listOf } from '../../text/words.js';
import { KOPS_CLUSTER_TAG } from '../tags.js';
import { ruleCount } from '../trace/group-fix.js';
import { carries, type GroupChoice, TAGS_FLAG } from './group-choice.js';
import { selectorFor, spareGroups, tagging, untagging } from './group-remedy.js';
import { containerOf } from './installed.js';

export const GroupType = shape('TargetSecurityGroup', 'A security group of a load balancer target.', {
  id: [text, 'Its id.'],
  label: [text, 'Its id and name.'],
  inboundRules: [whole, 'How many inbound IPv4 rules count towards its quota.'],
});

export const ChoiceType = shape('GroupChoice', 'The security group that a controller opens the backend port on.', {
  maker: [text, 'The controller, for a sentence.'],
  holders: [text, 'The interfaces or instances with these groups, for a sentence.'],
  wanted: [text, 'The tags that it looks for.'],
  attached: [list(GroupType), 'Their groups.'],
  matching: [list(GroupType), 'Those with the tags.'],
  chosen: [optional(GroupType), 'The only group, or the only one that matches.'],
  reasons: [list(text), 'A line for each group.'],
  hasFlag: [flag, 'Whether the controller could have `--service-target-eni-security-group-tags`, in some version.'],
  selector: [
    optional(text),
    'A value for that flag that leaves one group on every node, if this version has the flag.',
  ],
  spare: [list(GroupType), "The matching groups to detach or untag. EKS's own is never among them."],
  narrowing: [list(ChangeType), 'Leaves one matching group: by the flag if possible, else by untagging.'],
  tagging: [list(ChangeType), 'Gives one group the tags.'],
});

export function showChoice(view: View, choice: GroupChoice): Value<typeof ChoiceType> {
  const { controller, attached, matching, chosen, wanted } = choice;
  const show = (tags: GroupChoice['wanted']): string => listOf(tags.map((tag) => tag.join('=')));
  const shown = (group: SecurityGroup): Value<typeof GroupType> => showGroup(view, group);
  // The cloud provider counts kops' older tag too.
  const isByOldTag = matching.some((group) => !carries(group, wanted));
  const sought = `${show(wanted)}${isByOldTag ? ` or ${KOPS_CLUSTER_TAG}` : ''}`;
  return {
    maker: controller?.label ?? 'the cloud provider',
    holders: listOf(choice.holders, 3),
    wanted: sought,
    attached: attached.map(shown),
    matching: matching.map(shown),
    chosen: chosen && shown(chosen),
    reasons: attached.map((group) => {
      const lacks = wanted.filter((tag) => !carries(group, [tag]));
      return `${shown(group).label} ${matching.includes(group) ? `has ${sought}` : `lacks ${show(lacks)}`}.`;
    }),
    hasFlag: controller !== undefined,
    spare: spareGroups(choice).map(shown),
    get selector() {
      return selectorFor(view, choice)?.value;
    },
    get narrowing() {
      const selector = selectorFor(view, choice);
      const deployment = controller?.deployment;
      if (!selector) return untagging(view, choice);
      if (!deployment) return [];
      const flagged = { flag: TAGS_FLAG, value: selector.value, helmValue: 'serviceTargetENISGTags' };
      return [...selector.tags, argumentChange(deployment, `${containerOf(deployment)?.name}`, flagged)];
    },
    get tagging() {
      return tagging(view, choice);
    },
  };
}

export function showGroup(view: View, group: SecurityGroup): Value<typeof GroupType> {
  return {
    id: `${group.GroupId}`,
    label: `${group.GroupId} (${group.GroupName})`,
    get inboundRules() {
      return ruleCount(view, group, 'ingress');
    },
  };
}
