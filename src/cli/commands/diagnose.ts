import { loadCatalogue } from '../../diagnose/catalogue.js';
import { examine } from '../../diagnose/examine.js';
import { caseOf, type Request } from '../../diagnose/request.js';
import { scan } from '../../diagnose/scan.js';
import { EXIT_FOR } from '../exit-codes.js';
import { type Flags, playbookFolders } from '../flags.js';
import { openTarget, printReport } from '../terminal.js';

export async function runPlaybook(request: Request, flags: Flags): Promise<number> {
  const current = await caseOf(request, await loadCatalogue(playbookFolders(flags)));
  const report = await examine(await openTarget(flags), current, flags);
  await printReport(report, flags);
  return EXIT_FOR[report.verdict];
}

export async function runScan(flags: Flags): Promise<number> {
  const catalogue = await loadCatalogue(playbookFolders(flags));
  const report = await scan(await openTarget(flags), catalogue, flags);
  await printReport(report, flags);
  return EXIT_FOR[report.verdict];
}
