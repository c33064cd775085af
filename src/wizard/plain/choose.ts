import { capitalise } from '../../text/words.js';
import { BACK, type Back, type Menu, type Offer, type Option } from '../front-end.js';
import type { Prompter } from './prompter.js';

const MOST_LISTED = 20;

export type Say = (...lines: string[]) => void;

/** Lists a menu's options by number. Any other text narrows the list, as typing does on the full screen. */
export async function choose<T>(menu: Menu<T>, line: Prompter['line'], say: Say): Promise<T | Back> {
  say('', menu.title, ...(menu.intro ?? []));
  let offer = menu.offer('');
  for (let isNarrowed = false; ; isNarrowed = true) {
    const listed = [
      ...offer.options.slice(0, MOST_LISTED),
      ...(menu.aside ? [{ ...menu.aside, label: capitalise(menu.aside.label) }] : []),
    ];
    say(...linesOf(offer, listed, isNarrowed), hintOf(menu, offer));
    const text = await line('Answer:');
    if (text === BACK) return isNarrowed ? choose(menu, line, say) : BACK;
    if (text === '' && offer.options[0]) return offer.options[0].value;
    const numbered = /^\d+$/.test(text) ? listed[Number(text) - 1] : undefined;
    if (numbered && !listed.some(({ label }) => label === text)) return numbered.value;
    offer = menu.offer(text);
    const [best] = offer.options;
    if (best?.label === text) return best.value;
  }
}

function linesOf<T>({ options, objection }: Offer<T>, listed: Option<T>[], isNarrowed: boolean): string[] {
  const more = options.length - MOST_LISTED;
  return [
    ...(objection ? [objection] : []),
    ...listed.flatMap(({ label, note, detail = [] }, index) => [
      `${String(index + 1).padStart(3)}. ${label}${note ? ` (${note})` : ''}`,
      // The first paragraph says why the best match is that.
      ...(isNarrowed && index === 0 ? firstParagraph(detail).map((line) => `     ${line}`) : []),
    ]),
    ...(more > 0 ? [`     And ${more} more: type a few letters to narrow the list.`] : []),
  ];
}

function firstParagraph(lines: string[]): string[] {
  return lines.includes('') ? lines.slice(0, lines.indexOf('')) : [];
}

function hintOf<T>({ placeholder, isFirst }: Menu<T>, { options }: Offer<T>): string {
  const ways = [
    placeholder,
    options.length > 0 && 'A number chooses; Enter takes 1',
    isFirst ? 'Escape quits' : 'Escape goes back',
  ];
  return `${ways.filter(Boolean).join('. ')}.`;
}
