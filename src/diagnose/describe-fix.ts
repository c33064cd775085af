import { groupBy, uniq } from 'es-toolkit';
import type { Change, Formats, Owner, RenderContext } from '../fix/change.js';
import { ifKnown } from '../inventory/unknown.js';
import type { View } from '../inventory/view.js';
import { kindOf } from '../providers.js';
import type { Proof } from './prove.js';
import type { Fix } from './report.js';

export interface Ownership {
  /** The tool that the user says manages the resources. */
  owner?: string;
  managed?: RenderContext['managed'];
}

const NOBODY: Owner = { tool: 'unknown', evidence: 'Nothing marks an owner, which does not prove that there is none.' };

/** A fix in words and in every form, its owner's first. Call it inside `settle`. */
export function describeFix({ proven, changes, proposals }: Proof, view: View, ownership: Ownership): Fix {
  const managed = ownership.managed ?? (() => undefined);
  const detected = [
    ...proposals.map((proposal) => proposal.owner),
    ...changes.map((change) => ifKnown(() => kindOf(change).owner(change, view, managed))),
  ].find(Boolean);
  const owner = stated(ownership.owner, detected) ?? inState(changes, managed, detected) ?? detected;

  const rendered = Object.values(groupBy(changes, (change) => change.type)).map((group) =>
    kindOf(group[0] as Change).render(group, { view, owner, managed }),
  );
  // A form that holds only some of the changes would look like the whole fix.
  const whole = Object.keys(rendered[0] ?? {}).filter((name) => rendered.every((forms) => name in forms));
  const written = proposals.map((proposal) => proposal.formats ?? {});
  const formats = { ...join(written, uniq(written.flatMap(Object.keys))), ...join(rendered, whole) };
  const lasting = owner?.format === undefined ? undefined : formats[owner.format];
  return {
    proven,
    changes,
    steps: changes.map((change) => kindOf(change).describe(change)),
    effects: uniq(changes.map((change) => kindOf(change).effect(change))),
    advice: uniq(proposals.flatMap((proposal) => proposal.advice ?? [])),
    owner: owner ?? NOBODY,
    formats: lasting === undefined ? formats : { [owner?.format as string]: lasting, ...formats },
  };
}

function join(forms: Formats[], names: string[]): Formats {
  return Object.fromEntries(names.map((name) => [name, uniq(forms.flatMap((form) => form[name] ?? [])).join('\n\n')]));
}

function stated(tool: string | undefined, detected?: Owner): Owner | undefined {
  if (tool === undefined) return undefined;
  return detected?.tool === tool ? detected : { tool, evidence: 'Given with --owner.', format: tool };
}

// kops can write Terraform, and then the lasting fix is still in its own spec.
function inState(changes: Change[], managed: RenderContext['managed'], detected?: Owner): Owner | undefined {
  const resource = changes.map((change) => managed(kindOf(change).resource(change))).find(Boolean);
  if (!resource || detected?.tool === 'kops') return undefined;
  return {
    format: 'terraform',
    ...(detected?.tool === 'terraform' && detected),
    tool: 'terraform',
    evidence: `The Terraform state holds it as ${resource.address}.`,
  };
}
