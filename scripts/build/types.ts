import { cp, rm } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { execa } from 'execa';

const ALL = resolve('dist/all-types');

/** The library's declarations, and only those that they import: the rest name packages that users do not install. */
export async function emitTypes(): Promise<void> {
  const tsc = execa({ preferLocal: true, lines: true });
  await tsc`tsc --noEmit false --noCheck --declaration --emitDeclarationOnly --rootDir src --outDir ${ALL}`;
  const { stdout: files } = await tsc`tsc --ignoreConfig --listFilesOnly --module nodenext ${ALL}/index.d.ts`;
  for (const file of files.filter((path) => path.startsWith(ALL)))
    await cp(file, resolve('dist/types', relative(ALL, file)));
  await rm(ALL, { recursive: true });
}
