import { stripVTControlCharacters } from 'node:util';

/** Text that a terminal can only display: no escape sequence, control character or change of writing direction. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, (found) =>
    found === '\r' ? '' : ' ',
  );
}

/** A copy of JSON data in which every string is inert. */
export function inertData<T>(data: T): T {
  return JSON.parse(JSON.stringify(data), (_key, value) => (typeof value === 'string' ? inert(value) : value));
}
