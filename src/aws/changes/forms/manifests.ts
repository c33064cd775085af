import type { Formats, Owner } from '../../../fix/change.js';
import { comment, shell } from '../../../text/shell.js';
import { objectOf } from '../../owners.js';
import type { Tags } from '../../tags.js';

/** A list under `spec`. JSON's strings are valid YAML, whatever they hold. */
export function specList(field: string, values: readonly string[]): string {
  return ['spec:', `  ${field}:`, ...values.map((value) => `    - ${JSON.stringify(value)}`)].join('\n');
}

/** Resources for a template, when CloudFormation is the owner. Each is given as its properties. */
export function cloudFormationForm(owner: Owner | undefined, resources: [type: string, properties: object][]): Formats {
  if (owner?.tool !== 'cloudformation') return {};
  const entries = resources.map(([type, properties]) => {
    const set = Object.entries(properties).filter(([, value]) => value !== undefined);
    const name = set.map(([, value]) => JSON.stringify(value)).join('');
    return [
      `Netdoctor${name.replace(/[^a-z\d]/gi, '').slice(0, 200)}:`,
      `  Type: AWS::EC2::${type}`,
      '  Properties:',
      ...set.map(([key, value]) => `    ${key}: ${JSON.stringify(value)}`),
    ].join('\n');
  });
  return { cloudformation: [comment("Add to the template's Resources, and update the stack."), ...entries].join('\n') };
}

/** An edit of the Service or Ingress from which a controller builds the resource with these tags. */
export function controllerForm(tags: Tags, remark: string, editOf: (kind: 'service' | 'ingress') => string): Formats {
  const object = objectOf(tags);
  if (!object) return {};
  const command = shell('kubectl', 'edit', object.kind, object.name, '--namespace', object.namespace);
  return { kubectl: `${comment(`${command}\n${remark}`)}\n${editOf(object.kind)}` };
}

export function annotation(key: string, value: string): string {
  return `metadata:\n  annotations:\n    ${key}: ${JSON.stringify(value)}`;
}
