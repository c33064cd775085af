export type Tags = readonly { Key?: string; Value?: string }[] | undefined;

/** A tag's value, which may be empty; undefined when there is no such tag. */
export function tagOf(tags: Tags, key: string): string | undefined {
  const tag = tags?.find(({ Key }) => Key === key);
  return tag && (tag.Value ?? '');
}

export function clusterTag(name: string): string {
  return `kubernetes.io/cluster/${name}`;
}
