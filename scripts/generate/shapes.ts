import { ts } from 'ts-json-schema-generator';
import { type Fields, Only } from '../../src/inventory/fields.js';
import type { Shape } from '../../src/inventory/snapshot/conform.js';
import { checker, declaredKinds } from './source.js';

const MOST_DEPTH = 10;

// The SDKs type these as any string.
const ADDRESS =
  /cidr(s|ip|blocks?|range)?$|^(source|destination|dest)Ranges?$|^(src|dest)IpRanges$|^(pod|host|cluster|network|nat)IP$|^(Private|Public)Ip(Address)?$|^except$/i;

/** The types of the kept fields of every kind, from the vendors' SDKs. */
export async function shapes(): Promise<Record<string, Shape>> {
  const entries = (await declaredKinds()).map(({ name, fields, declaration }) => {
    const id = checker.getTypeAtLocation(declaration).getProperty('id') as ts.Symbol;
    const item = checker.getTypeOfSymbol(id).getCallSignatures()[0]?.getTypeParameterAtPosition(0) as ts.Type;
    return [name, shapeOf(item, fields as Fields, '', 0)];
  });
  return Object.fromEntries(entries);
}

function shapeOf(nullable: ts.Type, fields: Fields, name: string, depth: number): Shape {
  const type = checker.getNonNullableType(nullable);
  const members = type.isUnion() ? type.types : [type];
  const allAre = (flags: ts.TypeFlags): boolean => members.every((member) => member.flags & flags);
  if (allAre(ts.TypeFlags.StringLike)) return ADDRESS.test(name) ? 'address' : 'text';
  if (allAre(ts.TypeFlags.NumberLike)) return 'number';
  if (allAre(ts.TypeFlags.BooleanLike)) return 'flag';
  const isObject = !type.isUnion() && allAre(ts.TypeFlags.Object | ts.TypeFlags.Intersection);
  if (!isObject || type.symbol?.name === 'Date' || depth > MOST_DEPTH) return 'any';

  const inner = fields instanceof Only ? fields.each : fields;
  if (checker.isArrayType(type)) return [shapeOf(type.getNumberIndexType() as ts.Type, inner, name, depth + 1)];
  const values = type.getStringIndexType();
  if (values) return { '*': shapeOf(values, true, '', depth + 1) };
  const properties = type.getProperties().flatMap((property) => {
    // The Kubernetes client writes reserved words with an underscore.
    const key = property.name.replace(/^_/, '');
    const rule = inner === true || inner instanceof Only ? true : inner[key];
    const shape = rule ? shapeOf(checker.getTypeOfSymbol(property), rule, key, depth + 1) : 'any';
    return shape === 'any' ? [] : [[key, shape]];
  });
  return Object.fromEntries(properties);
}
