import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { uniqBy } from 'es-toolkit';
import type { KubeContext } from '../../facts/provider.js';
import type { Settings } from '../../inventory/view.js';
import { messageOf, UsageError } from '../../text/usage-error.js';
import { didYouMean, listOf } from '../../text/words.js';
import type { ExecConfig } from './plugin.js';

// The other variables of a plugin may hold keys.
const PLACE_VARIABLES = /^(AWS_(DEFAULT_)?(PROFILE|REGION)|CLOUDSDK_(CORE_(PROJECT|ACCOUNT)|ACTIVE_CONFIG_NAME))$/;

/** Every context, and the one that the settings choose. It runs no credential plugin. */
export async function readKubeconfig(settings: Settings): Promise<{ contexts: KubeContext[]; current?: KubeContext }> {
  const config = await loadKubeconfig(settings);
  const contexts = (config?.contexts ?? []).flatMap(({ name, cluster, user }): KubeContext[] => {
    const server = config?.getCluster(cluster)?.server;
    const plugin: ExecConfig | undefined = config?.getUser(user)?.exec;
    const variables = (plugin?.env ?? []).filter((variable) => PLACE_VARIABLES.test(variable.name));
    const exec = plugin && {
      words: [plugin.command, ...(plugin.args ?? [])].map(String),
      env: Object.fromEntries(variables.map((variable) => [variable.name, variable.value])),
    };
    return server ? [{ name, cluster, server, exec: exec ?? undefined }] : [];
  });
  return { contexts, current: contexts.find(({ name }) => name === config?.currentContext) };
}

/** The files merged as kubectl merges them: missing ones are skipped, and the first to set a name wins. */
export async function loadKubeconfig({ kubeconfig, context }: Settings): Promise<KubeConfig | undefined> {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const files = kubeconfig
    ? [kubeconfig]
    : (listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')]).filter(existsSync);
  const parts = await Promise.all(files.map(loadFile));
  const merged = <T extends { name: string }>(of: (part: KubeConfig) => T[]): T[] =>
    uniqBy(parts.flatMap(of), ({ name }) => name);
  const [config] = parts;
  config?.loadFromOptions({
    clusters: merged((part) => part.clusters),
    users: merged((part) => part.users),
    contexts: merged((part) => part.contexts),
    currentContext: context ?? parts.find((part) => part.currentContext)?.currentContext,
  });
  const names = config?.contexts.map(({ name }) => name) ?? [];
  if (context === undefined || config?.getCurrentCluster()) return config;
  throw new UsageError(
    names.includes(context)
      ? `The context ${context} names a cluster that the kubeconfig lacks.`
      : `The kubeconfig has no context ${context}.${didYouMean(context, names)}`,
    names.length > 0 ? `It has ${listOf(names)}.` : 'Name the file with --kubeconfig or KUBECONFIG.',
  );
}

async function loadFile(file: string): Promise<KubeConfig> {
  const [{ KubeConfig }, { load, YAMLException }] = await Promise.all([
    import('@kubernetes/client-node/dist/config.js'),
    import('js-yaml'),
  ]);
  try {
    const document = load(readFileSync(file, 'utf8')) ?? {};
    if (typeof document !== 'object' || Array.isArray(document))
      throw new Error('it is not a mapping of clusters and contexts');
    for (const { user } of (document as { users?: { user?: RawUser }[] }).users ?? [])
      if (user) locateFiles(user, dirname(file));
    const config = new KubeConfig();
    // As in kubectl, a half-written entry spoils only the contexts that use it.
    config.loadFromString(JSON.stringify(document), { onInvalidEntry: 'filter' });
    config.makePathsAbsolute(resolve(dirname(file)));
    return config;
  } catch (error) {
    // A YAML error quotes the lines around it, which may hold a token.
    const reason =
      error instanceof YAMLException ? `${error.reason} at line ${(error.mark?.line ?? 0) + 1}` : messageOf(error);
    throw new UsageError(
      `Cannot read the kubeconfig ${file}: ${reason}.`,
      'Mend it, or name another with --kubeconfig.',
    );
  }
}

interface RawUser {
  exec?: ExecConfig;
  tokenFile?: string;
  'auth-provider'?: object;
}

// The library neither reads `tokenFile` nor looks for a plugin's relative path beside the kubeconfig.
function locateFiles(user: RawUser, folder: string): void {
  if (user.exec?.command?.includes('/')) user.exec.command = resolve(folder, user.exec.command);
  if (user.tokenFile)
    user['auth-provider'] = { name: 'tokenFile', config: { tokenFile: resolve(folder, user.tokenFile) } };
}
