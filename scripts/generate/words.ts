import { uniq } from 'es-toolkit';
import { ts } from 'ts-json-schema-generator';
import { builtinPlaybooks } from '../../src/diagnose/builtin-playbooks.js';
import { familyOf } from '../../src/net/addresses.js';
import { compile } from '../../src/playbook/compile.js';
import { nodesOf } from '../../src/playbook/syntax.js';
import { vocabulary } from '../../src/providers.js';
import { vendorWords } from './shapes.js';
import { descendantsOf, ownFiles } from './source.js';

const KNOWS_CLOUDS =
  /\/src\/(aws|gcp|kubernetes|net|facts|trace|playbook\/input-types)\b(?!\/(live\/|script|kinds\/accounts))/;
const WRITES_MESSAGES = /\/src\/(aws|gcp|kubernetes|net|facts|trace|inventory|diagnose|report|apply|probe)\//;
const COMPARES = /\.(includes|startsWith|endsWith|indexOf|split|match)$|^RegExp$/;

/**
 * What redaction keeps. `names` are the words that the code or a playbook may compare with the cloud's text, `prose`
 * the other words of netdoctor's messages, and `ranges` the addresses that they know.
 */
export function words(): Record<'names' | 'prose' | 'ranges', string[]> {
  const inCode = (files: RegExp): ts.Node[] =>
    ownFiles.filter(({ fileName }) => files.test(fileName)).flatMap((file) => descendantsOf(file, isNotImport));
  const literals = builtinPlaybooks
    .flatMap((playbook) => compile(playbook, vocabulary).expressions.flatMap(nodesOf))
    .flatMap((node) => {
      if (node.op === 'value') return /\s/.test(`${node.args}`) ? [] : `${node.args}`;
      if (node.op !== 'rcall' || !/^(contains|matches|(starts|ends)With)$/.test(node.args[0])) return [];
      return node.args[2].flatMap((part) => (part.op === 'value' ? fromPattern(`${part.args}`) : []));
    });
  const patterns = builtinPlaybooks
    .flatMap(({ errors = [] }) => errors)
    .flatMap((entry) => fromPattern(typeof entry === 'string' ? entry : entry.pattern));
  const meaningful = [...inCode(KNOWS_CLOUDS).flatMap(comparedIn), ...literals, ...patterns, ...vendorWords];
  const messages = [
    ...inCode(WRITES_MESSAGES).flatMap(textOf),
    JSON.stringify(builtinPlaybooks).replaceAll('\\n', ' '),
  ];
  const names = new Set(wordsIn(meaningful));
  return {
    names: [...names],
    prose: wordsIn(messages).filter((word) => !names.has(word)),
    ranges: uniq(meaningful.filter((text) => familyOf(text) === 4)).sort(),
  };
}

function isNotImport(node: ts.Node): boolean {
  return !ts.isImportDeclaration(node) && !ts.isExportDeclaration(node);
}

function textOf(node: ts.Node): string[] {
  return ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node) ? [node.text] : [];
}

function comparedIn(node: ts.Node): string[] {
  const { parent } = node;
  if (ts.isRegularExpressionLiteral(node)) return fromPattern(node.text.replace(/\/[a-z]*$/, ''));
  if (ts.isIdentifier(node)) {
    const isField =
      ((ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent) || ts.isPropertySignature(parent)) &&
        parent.name === node) ||
      ts.isBindingElement(parent);
    const { fileName, text } = node.getSourceFile();
    // The keys of a constant may be looked up by the cloud's text.
    const constant = ts.findAncestor(node, ts.isVariableDeclaration)?.name.getText() ?? '';
    if (isField && ts.isPropertyAssignment(parent) && /^[A-Z_]+$/.test(constant)) return [node.text];
    // Other names of fields are netdoctor's own, and never in a reply.
    return isField && (fileName.includes('/kinds/') || /JSON\.parse|js-yaml/.test(text)) ? [node.text] : [];
  }
  return textOf(node).flatMap((text) => {
    const call = ts.findAncestor(node, (above) => ts.isCallExpression(above) || ts.isNewExpression(above));
    const callee = (call as ts.CallExpression | undefined)?.expression.getText() ?? '';
    const isEquated = ts.isBinaryExpression(parent) && /^[=!]==$/.test(parent.operatorToken.getText());
    if (COMPARES.test(callee) || /[\\|]/.test(text)) return [text, ...fromPattern(text)];
    return !/\s/.test(text) || isEquated || callee === 'fields' ? text : [];
  });
}

// `subnets?` and `(in|e)gress` each stand for two words.
function fromPattern(pattern: string): string[] {
  const bare = pattern.replace(/\\[a-z]|\(\?(<\w+>|<?[:=!])|\[[^\]]*\]/gi, (part) => (part[0] === '(' ? '(' : ' '));
  const joined = [...bare.matchAll(/(\w*)\(([\w|]+)\)\??(\w*)/g)].flatMap(([, before, options = '', after]) =>
    ['', ...options.split('|')].map((option) => `${before}${option}${after}`),
  );
  return [bare.replace(/(\w)\?/g, '$1'), bare.replace(/\w\?/g, ''), ...joined];
}

function wordsIn(texts: string[]): string[] {
  const all = texts.flatMap((text) => text.toLowerCase().match(/[a-z\d]{2,}/g) ?? []);
  return uniq(all.filter((word) => /\D/.test(word))).sort();
}
