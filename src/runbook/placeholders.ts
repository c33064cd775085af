import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { words } from 'es-toolkit';
import { partsOf } from '../playbook/syntax.js';

const parser = new Environment({ enableOptionalTypes: true });

// Placeholders are between these until the text around them is known.
const [OPEN, CLOSE] = ['\ue000', '\ue001'];
const ONE = `${OPEN}([^${CLOSE}]*)${CLOSE}`;

/** A template for a reader: `{{ quote(hook.service.name) }}` becomes `SERVICE_NAME`. */
export function withPlaceholders(template: string): string {
  return unmarked(marked(template));
}

/** The same for prose. A whole sentence that only a run can write is left out, so nothing may remain. */
export function asProse(template: string): string {
  const sentences = new RegExp(`(?<=^|[.!?] )(${ONE}\\s*)+(?=$|(?<= )[A-Z])`, 'g');
  return unmarked(marked(template).replace(sentences, '').trim());
}

function marked(template: string): string {
  return partsOf(template)
    .map((part, index) => (index % 2 === 0 ? part : phraseOf(parser.parse(part).ast)))
    .join('')
    .trim();
}

function unmarked(text: string): string {
  return text
    .replaceAll(CLOSE + OPEN, `${CLOSE} ${OPEN}`)
    .replace(new RegExp(`${ONE}(?=\\w)`, 'g'), '{$1}')
    .replace(new RegExp(ONE, 'g'), '$1');
}

// Follows an expression to the thing that it is about. Of two branches, it takes the one that says more.
function phraseOf(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return String(node.args);
    case '+':
      return node.args.map(phraseOf).join('');
    case '?:':
      return [phraseOf(node.args[1]), phraseOf(node.args[2])].reduce((a, b) => (b.length > a.length ? b : a));
    case 'list':
      return node.args.map(phraseOf).join(', ');
    case 'call':
      return node.args[0] === 'size' || !node.args[1][0] ? 'N' : phraseOf(node.args[1][0]);
    case 'rcall':
      return methodPhrase(...node.args);
    case '[]':
    case '[?]':
      return phraseOf(node.args[0]);
    case 'id':
    case '.':
    case '.?':
      return placeholder(pathOf(node));
    default:
      return 'N';
  }
}

function methodPhrase(name: string, receiver: ASTNode, parts: ASTNode[]): string {
  if (name === 'size') return 'N';
  if (name === 'bind' && parts[2]) return phraseOf(parts[2]);
  const isGeneral = /^(map|filter|join|orValue|value|split|trim|substring|(lower|upper)Ascii)$/.test(name);
  return isGeneral ? phraseOf(receiver) : placeholder([name]);
}

function pathOf(node: ASTNode): string[] {
  if (node.op === 'id') return node.args === 'input' ? [] : [node.args];
  if (node.op === '.' || node.op === '.?') return [...pathOf(node.args[0]), node.args[1]];
  return node.op === '[]' ? pathOf(node.args[0]) : [];
}

function placeholder(path: string[]): string {
  const telling = path.filter((word) => word.length > 1).slice(-2);
  return OPEN + (words(telling.join(' ')).join('_').toUpperCase() || 'VALUE') + CLOSE;
}
