import { existsSync, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { readKey, writeKey } from '../../collect/redact/key.js';
import { Translator } from '../../collect/redact/translator.js';
import { shell } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';
import { EXIT } from '../exit-codes.js';

export async function runTranslate(keyFile: string, words: string[], { hide }: { hide?: boolean }): Promise<number> {
  const key = readKey(keyFile);
  if (words.length === 0 && process.stdin.isTTY) {
    throw new UsageError('There is no text to translate.', 'Give it after the key, or pipe it in.');
  }
  const file = words.find(isFile);
  if (file) throw new UsageError(`${file} is a file, and not the text itself.`, `Give it as: < ${shell(file)}`);
  const texts = words.length > 0 ? words.map((word) => `${word}\n`) : [await text(process.stdin)];
  const known = key.words.length;
  const translator = new Translator(key);
  const translated = texts.map((given) => translator.translate(given, hide ? 'hide' : 'reveal'));
  // A report may repeat the new stand-ins.
  if (key.words.length > known) await writeKey(keyFile, key);
  process.stdout.write(translated.join(''));
  return EXIT.clear;
}

function isFile(word: string): boolean {
  return existsSync(word) && statSync(word).isFile();
}
