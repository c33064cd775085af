import { resolve } from 'node:path';
import { ts } from 'ts-json-schema-generator';

// TypeScript 7 has no compiler API yet, so this uses the one that the schema generator brings.
export const program: ts.Program = ts.createProgram([resolve('src/providers.ts'), resolve('src/index.ts')], {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  strict: true,
  skipLibCheck: true,
  resolveJsonModule: true,
  types: ['node'],
});

export const checker: ts.TypeChecker = program.getTypeChecker();

export const ownFiles: ts.SourceFile[] = program
  .getSourceFiles()
  .filter(({ fileName }) => resolve(fileName).startsWith(resolve('src')) && fileName.endsWith('.ts'));

/** Every export of the kinds' tables that is a kind, with its declaration. */
export async function declaredKinds(): Promise<{ name: string; fields: unknown; declaration: ts.Declaration }[]> {
  const found = [];
  for (const file of ownFiles.filter(({ fileName }) => /\/kinds\/[^/]+$/.test(fileName))) {
    const values = await import(resolve(file.fileName));
    for (const { name, valueDeclaration } of checker.getExportsOfModule(
      checker.getSymbolAtLocation(file) as ts.Symbol,
    )) {
      if (valueDeclaration && values[name]?.recognise) found.push({ ...values[name], declaration: valueDeclaration });
    }
  }
  return found.sort((a, b) => (a.name < b.name ? -1 : 1));
}
