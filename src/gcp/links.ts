/** A link from `projects/` on, which is how Compute's links and GKE's compare equal. */
export function pathOf(link: string | null | undefined): string {
  return /projects\/.*?(?=\/?$)/.exec(link ?? '')?.[0] ?? '';
}

export function nameOf(link: string | null | undefined): string {
  return link?.split('/').at(-1) ?? '';
}

export function projectOf(link: string | null | undefined): string {
  return pathOf(link).split('/')[1] ?? '';
}

/** The region of a region or of a zone. */
export function regionOf(location: string): string {
  return nameOf(location).replace(/-[a-z]$/, '');
}
