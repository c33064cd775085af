import type { Owner } from '../fix/change.js';
import { type KubernetesObject, keyOf } from './kinds/define.js';

const FIELD_MANAGERS: Record<string, string> = {
  helm: 'helm',
  'argocd-controller': 'argocd',
  'kustomize-controller': 'flux',
  'helm-controller': 'flux',
  Terraform: 'terraform',
};

/** The tool that would undo an edit to the object. The outermost one counts: Flux and Argo CD drive Helm. */
export function ownerOf(object: KubernetesObject): Owner | undefined {
  const { labels = {}, annotations = {}, ownerReferences, managedFields } = object.metadata ?? {};
  const owner = (tool: string, mark: string, when: string): Owner => ({
    tool,
    evidence: `${keyOf(object)} ${mark}.`,
    reverts: `A direct edit of ${keyOf(object)} is undone ${when}.`,
  });

  const controller = ownerReferences?.find((reference) => reference.controller);
  if (controller)
    return owner('controller', `is controlled by ${controller.kind} ${controller.name}`, 'by its controller');
  if (labels['addonmanager.kubernetes.io/mode'] === 'Reconcile')
    return owner('addon-manager', 'is labelled addonmanager.kubernetes.io/mode=Reconcile', 'within minutes');
  for (const [group, kind] of [
    ['helm', 'HelmRelease'],
    ['kustomize', 'Kustomization'],
  ]) {
    const [namespace, name] = ['namespace', 'name'].map((key) => labels[`${group}.toolkit.fluxcd.io/${key}`]);
    if (name) return owner('flux', `belongs to the Flux ${kind} ${namespace}/${name}`, 'when Flux next applies it');
  }
  const application =
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ?? labels['argocd.argoproj.io/instance'];
  if (application) return owner('argocd', `belongs to the Argo CD application ${application}`, 'at the next sync');
  const release = annotations['meta.helm.sh/release-name'];
  if (release) {
    const mark = `belongs to the Helm release ${annotations['meta.helm.sh/release-namespace']}/${release}`;
    return owner('helm', mark, 'by the next helm upgrade');
  }
  const manager = managedFields?.[0]?.manager ?? '';
  const tool = FIELD_MANAGERS[manager];
  return tool ? owner(tool, `was written by the field manager ${manager}`, `at the next run of ${tool}`) : undefined;
}
