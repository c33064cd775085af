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

/** Where a resource or a listing lives: `projects/P/global`, `projects/P/regions/R`, `projects/P/zones/Z` or `projects/P`. */
export function placeOf(link: string | null | undefined): string {
  return /^projects\/[^/]+(\/global|\/(regions|zones)\/[^/]+)?/.exec(pathOf(link))?.[0] ?? '';
}

/** A path as Compute writes it, in replies and in filters. */
export function linkTo(path: string): string {
  return `https://www.googleapis.com/compute/v1/${path}`;
}
