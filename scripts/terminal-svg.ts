import Anser from 'anser';

const CELL = { width: 8.4, height: 19 };
const MARGIN = 18;
const DARK = { page: '#0d1117', text: '#e6edf3', red: '#ff7b72', green: '#3fb950', yellow: '#d29922', cyan: '#39c5cf' };
const LIGHT = {
  page: '#f6f8fa',
  text: '#1f2328',
  red: '#cf222e',
  green: '#116329',
  yellow: '#9a6700',
  cyan: '#1b7c83',
};

/** A terminal's screen as a picture that follows the reader's dark or light theme. */
export function terminalSvg(screen: string, columns: number): string {
  const at = { row: 0, column: 0 };
  const spans = Anser.ansiToJson(screen, { use_classes: true, remove_empty: true }).flatMap(
    ({ content, fg, decorations }) =>
      // Word by word, so that a font that lacks a sign cannot shift the rest of its row.
      (content.match(/\n| +|[^\n ]+/g) ?? []).flatMap((word) => {
        const [x, y] = [MARGIN + at.column * CELL.width, MARGIN + (at.row + 0.75) * CELL.height];
        const { length } = [...word];
        Object.assign(at, word === '\n' ? { row: at.row + 1, column: 0 } : { column: at.column + length });
        if (word.trim() === '') return [];
        const classes = [fg?.replace('ansi-', '') ?? 'text', ...decorations].join(' ');
        const place = `x="${x.toFixed(1)}" y="${y}" textLength="${(length * CELL.width).toFixed(1)}"`;
        return `<text class="${classes}" ${place}>${Anser.escapeForHtml(word)}</text>`;
      }),
  );
  const [width, height] = [Math.ceil(columns * CELL.width), (at.row + 1) * CELL.height].map(
    (size) => size + 2 * MARGIN,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>netdoctor in a terminal</title>
<style>
text { font: 14px 'DejaVu Sans Mono', Menlo, Consolas, monospace }
.bold { font-weight: bold } .dim { opacity: 0.62 }
${rulesOf(DARK)}
@media (prefers-color-scheme: light) { ${rulesOf(LIGHT)} }
</style>
<rect class="page" width="100%" height="100%" rx="8"/>
${spans.join('\n')}
</svg>
`;
}

function rulesOf(theme: Record<string, string>): string {
  return Object.entries(theme)
    .map(([name, colour]) => `.${name} { fill: ${colour} }`)
    .join(' ');
}
