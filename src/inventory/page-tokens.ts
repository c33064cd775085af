/** Several times what 150,000 pods take. */
const MOST_PAGES = 2000;

/** Passes on the page tokens of one listing. One that comes twice, or no end of them, would never let it finish. */
export function pageTokens(): (token: string | undefined) => string | undefined {
  const seen = new Set<string>();
  return (token) => {
    if (!token) return undefined;
    if (seen.has(token)) throw new Error('The API gave the same page twice.');
    if (seen.add(token).size >= MOST_PAGES) throw new Error(`The list had not ended after ${MOST_PAGES} pages.`);
    return token;
  };
}
