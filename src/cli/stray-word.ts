import { existsSync } from 'node:fs';
import { loadCatalogue } from '../diagnose/catalogue.js';
import { shell } from '../text/shell.js';
import { UsageError } from '../text/usage-error.js';
import { didYouMean } from '../text/words.js';
import { type Flags, playbookFolders } from './flags.js';

/** For a word that is no command: most often a playbook, a file or an error that lacks its flag. */
export async function refuseStray(words: string[], commands: string[], flags: Flags): Promise<never> {
  const [word = ''] = words;
  if (existsSync(word)) {
    throw new UsageError(
      `${word} needs a flag before it.`,
      'Give each snapshot its own --snapshot, or name their folder. A playbook goes after --playbook.',
    );
  }
  if ((await loadCatalogue(playbookFolders(flags))).some(({ id }) => id === word) && !commands.includes(word))
    throw new UsageError(`${word} is a playbook.`, `Run it with: ${shell('netdoctor', '--playbook', word)}`);
  if (/^\w+=/.test(word)) throw new UsageError(`${word} needs a flag before it.`, 'Give each input its own --set.');

  const guess = didYouMean(word, commands);
  const isSentence = !guess && (/\s/.test(word) || words.length > 1);
  throw new UsageError(
    isSentence ? 'These words are no command.' : `There is no command ${word}.${guess}`,
    isSentence ? "Give an error in quotes: netdoctor --error 'TEXT'" : 'See: netdoctor --help',
  );
}
