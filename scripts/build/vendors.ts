import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

const SDK = 'src/aws/live/sdk';

const PACKAGES = [
  '@inquirer/prompts',
  '@kubernetes/client-node/dist/config.js',
  '@smithy/core/config',
  'clipboardy',
  'execa',
  'google-auth-library',
  'js-yaml',
  'proxy-agent',
  'yaml',
];

const SERVICES = readdirSync(SDK)
  .map((file) => file.replace('.ts', ''))
  .filter((name) => name !== 'index');

const fileOf = (name: string): string => name.replace(/\W+/g, '-').replace(/^-/, '');

/** Large libraries that a run on a snapshot never needs. In the main bundle they would slow every start. */
export const vendorEntries = Object.fromEntries([
  ...PACKAGES.map((name) => [fileOf(name), name]),
  ...SERVICES.map((name) => [`aws-${name}`, resolve(SDK, `${name}.ts`)]),
]);

/** Has the main bundle `require` them from dist/vendor on first use. */
export const requireVendors: Plugin = {
  name: 'require-vendors',
  setup(bundle) {
    bundle.onResolve({ filter: /./ }, ({ path, resolveDir, namespace }) => {
      if (namespace === 'vendor') return { path, external: true };
      if (PACKAGES.includes(path)) return { path: fileOf(path), namespace: 'vendor' };
      const service = SERVICES.find((name) => resolve(resolveDir, path) === resolve(SDK, `${name}.js`));
      return service ? { path: `aws-${service}`, namespace: 'vendor' } : undefined;
    });
    bundle.onLoad({ filter: /./, namespace: 'vendor' }, ({ path }) => ({
      contents: `const { default: only, __esModule, ...named } = require('./vendor/${path}.js');
        module.exports = Object.keys(named).length > 0 ? named : only;`,
    }));
  },
};
