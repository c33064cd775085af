import { findPlaybook, loadCatalogue } from '../../diagnose/catalogue.js';
import { renderRunbook } from '../../runbook/runbook.js';
import { EXIT } from '../exit-codes.js';
import { type Flags, playbookFolders } from '../flags.js';

export async function printRunbook(id: string, flags: Flags): Promise<number> {
  process.stdout.write(renderRunbook(await findPlaybook(id, await loadCatalogue(playbookFolders(flags)))));
  return EXIT.clear;
}
