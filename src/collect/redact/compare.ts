import { uniq } from 'es-toolkit';
import { scan } from '../../diagnose/scan.js';
import { openSession } from '../../diagnose/session.js';
import type { SnapshotFile } from '../../inventory/snapshot/format.js';
import type { Playbook } from '../../playbook/schema.js';
import { UsageError } from '../../text/usage-error.js';

/** What a scan of the snapshot comes to, in words that hold no name, so that redaction must not change it. */
export async function scanResult(snapshot: SnapshotFile, catalogue: readonly Playbook[]): Promise<string> {
  try {
    const { verdict, causes } = await scan(await openSession({ replies: [snapshot] }), catalogue);
    return [verdict, ...uniq(causes.map(({ code }) => code)).sort()].join(' ');
  } catch (error) {
    if (error instanceof UsageError) return 'no result';
    throw error;
  }
}
