/** JSON data as block YAML. Fixes are rendered synchronously on every run, where a YAML library costs too much to load. */
export function toYaml(data: object): string {
  return linesOf(data).join('\n');
}

function linesOf(data: object): string[] {
  if (Array.isArray(data)) {
    return data.flatMap((item) =>
      (isBlock(item) ? linesOf(item) : [scalar(item)]).map((line, index) => (index === 0 ? '- ' : '  ') + line),
    );
  }
  return Object.entries(data)
    .filter(([, value]) => value !== undefined)
    .flatMap(([key, value]) =>
      isBlock(value)
        ? [`${scalar(key)}:`, ...linesOf(value).map((line) => `  ${line}`)]
        : `${scalar(key)}: ${scalar(value)}`,
    );
}

function isBlock(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.values(value).some((part) => part !== undefined);
}

// Kubernetes reads YAML 1.1, in which words such as `on` and `no` are not text.
function scalar(value: unknown): string {
  if (typeof value === 'string' && /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w./-]*$/i.test(value)) return value;
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
