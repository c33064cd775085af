/** Passes on the page tokens of one listing. One that comes twice would never let the listing end. */
export function pageTokens(): (token: string | undefined) => string | undefined {
  const seen = new Set<string>();
  return (token) => {
    if (!token) return undefined;
    if (seen.has(token)) throw new Error('The API gave the same page twice.');
    seen.add(token);
    return token;
  };
}
