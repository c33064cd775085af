import { readFile, rm } from 'node:fs/promises';
import { build, type Plugin } from 'esbuild';
import { builtinPlaybooks } from '../src/diagnose/builtin-playbooks.js';

// The built-in playbooks are checked here and embedded as data, so a run loads neither the YAML parser nor the schema.
const embedPlaybooks: Plugin = {
  name: 'embed-playbooks',
  setup: (bundle) =>
    bundle.onLoad({ filter: /builtin-playbooks\.ts$/ }, () => ({
      contents: `export const builtinPlaybooks = JSON.parse(${JSON.stringify(JSON.stringify(builtinPlaybooks))});`,
    })),
};

// ink imports this only when its DEV variable is set.
const dropDevtools: Plugin = {
  name: 'drop-devtools',
  setup: (bundle) => bundle.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: '' })),
};

// Only KubeConfig's loading and TLS options are used. Its typed API clients and node-fetch are megabytes that never run.
const trimKubernetesClient: Plugin = {
  name: 'trim-kubernetes-client',
  setup: (bundle) =>
    bundle.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch)$/ }, ({ importer }) =>
      /client-node[\\/]dist[\\/]config\.js$/.test(importer)
        ? {
            path: 'data:text/javascript,export let Headers, createConfiguration, ServerConfiguration',
            namespace: 'dataurl',
          }
        : undefined,
    ),
};

// The AWS SDK describes each call with computed keys, which esbuild must keep. Spelt out, the unused calls drop away.
const spellOutSchemaKeys: Plugin = {
  name: 'spell-out-schema-keys',
  setup: (bundle) =>
    bundle.onLoad({ filter: /@aws-sdk.*schemas_0\.js$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const strings = new Map([...source.matchAll(/^const (_\w+) = (".*");$/gm)].map(([, name, text]) => [name, text]));
      return {
        contents: source.replace(/\[(_\w+)\]:/g, (key, name) => (strings.has(name) ? `${strings.get(name)}:` : key)),
      };
    }),
};

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // The ES builds can be shaken down to the calls in use.
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'linked',
  define: { 'process.env.NODE_ENV': '"production"', __filename: 'import.meta.filename' },
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  plugins: [embedPlaybooks, dropDevtools, trimKubernetesClient, spellOutSchemaKeys],
  logLevel: 'warning',
});
