import type { Scope } from '../kind.js';
import type { Gap } from '../unknown.js';

export const SNAPSHOT_VERSION = 1;

/** What `collect` writes. */
export interface SnapshotFile {
  netdoctorSnapshot: typeof SNAPSHOT_VERSION;
  replies: Envelope[];
}

/** One read: what it was about, when it was made, and what it gave or why it failed. */
export interface Envelope {
  kind: string;
  scope?: Scope;
  time: string;
  items: unknown[];
  error?: Gap;
}
