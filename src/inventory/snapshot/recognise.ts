import { UsageError } from '../../text/usage-error.js';
import { keep } from '../fields.js';
import type { Kind, Reply } from '../kind.js';
import { SNAPSHOT_VERSION, type SnapshotFile } from './format.js';
import type { StoredPage } from './source.js';

/** The pages in one document: netdoctor's own snapshot, a vendor's bare reply, or a list of either. */
export function recognise(document: unknown, kinds: readonly Kind[]): StoredPage[] {
  if (Array.isArray(document)) {
    // gcloud prints a listing as a bare array of resources.
    const listed = isListing(document) ? recognise({ items: document }, kinds) : [];
    return listed.length > 0 ? listed : document.flatMap((reply) => recognise(reply, kinds));
  }
  if (typeof document !== 'object' || document === null) return [];
  if ('netdoctorSnapshot' in document) return unwrap(document as SnapshotFile, kinds);
  return kinds.flatMap((kind) =>
    kind
      .recognise(document as Reply)
      .map((page) => ({ ...page, kind, items: keep(page.items, kind.fields) as unknown[] })),
  );
}

function isListing(items: Reply[]): boolean {
  return items.length > 0 && items.every((item) => item?.selfLink && !item.items && item.kind === items[0]?.kind);
}

function unwrap({ netdoctorSnapshot: version, replies }: SnapshotFile, kinds: readonly Kind[]): StoredPage[] {
  if (version !== SNAPSHOT_VERSION) {
    throw new UsageError(
      `It is a snapshot of format ${version}, and this netdoctor reads ${SNAPSHOT_VERSION}.`,
      'Upgrade netdoctor.',
    );
  }
  return replies.flatMap(({ kind: name, scope, items, error }) =>
    kinds.filter((kind) => kind.name === name).map((kind) => ({ kind, scope, items, error })),
  );
}
