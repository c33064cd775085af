import type { Agent, RequestOptions } from 'node:https';
import type { Cluster, KubeConfig, User } from '@kubernetes/client-node';
import { getProxyForUrl } from 'proxy-from-env';
import { Unknown } from '../../inventory/unknown.js';
import { messageOf } from '../../text/usage-error.js';
import { type Credential, loginFor, runPlugin } from './plugin.js';

const MOST_SOCKETS = 16;
const RENEW_EARLY = 30_000;
const LOOPBACK = /^\w+:\/\/(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/;

/** The options of a request as the current context's user. A plugin runs once, and again when its credential expires. */
export function credentials(
  config: KubeConfig,
  cluster: Cluster,
  limit: number,
  signal?: AbortSignal,
): () => Promise<RequestOptions> {
  const isPlain = cluster.server.startsWith('http:');
  // As in kubectl, no credential goes out over plain HTTP, and the proxy variables do not apply to this machine.
  const user: User = (isPlain ? undefined : config.getCurrentUser()) ?? { name: 'anonymous' };
  const proxyUrl = cluster.proxyUrl ?? (LOOPBACK.test(cluster.server) ? '' : getProxyForUrl(cluster.server));
  const dialled = { ...cluster, proxyUrl, skipTLSVerify: cluster.skipTLSVerify || isPlain };
  let current: Promise<RequestOptions> | undefined;
  let expires = Infinity;

  async function logIn(): Promise<RequestOptions> {
    const credential = user.exec ? await runPlugin(user.exec, cluster, limit, signal) : {};
    const lasts = Date.parse(credential.expirationTimestamp ?? '') - RENEW_EARLY;
    expires = Math.max(lasts, Date.now() + RENEW_EARLY) || Infinity;
    const options: RequestOptions = {};
    try {
      // These would run a program with the event loop blocked, and kubectl dropped them in 1.26.
      if (/^(gcp|azure)$/.test(user.authProvider?.name))
        throw new Error(`the auth provider ${user.authProvider.name} is retired`);
      config.loadFromClusterAndUser(dialled, withCredential(user, credential));
      await config.applyToHTTPSOptions(options);
    } catch (error) {
      throw new Unknown({
        what: `The kubeconfig's credentials cannot be used: ${messageOf(error)}.`,
        settle: `${loginFor(undefined)}.`,
      });
    }
    Object.assign(options.agent as Agent, { keepAlive: true, maxSockets: MOST_SOCKETS });
    return options;
  }

  return () => {
    if (!current || Date.now() > expires) {
      expires = Infinity;
      current = logIn();
    }
    return current;
  };
}

function withCredential(user: User, { token, clientCertificateData, clientKeyData }: Credential): User {
  const certificate = clientCertificateData && {
    certData: btoa(clientCertificateData),
    keyData: btoa(clientKeyData ?? ''),
  };
  return { ...user, exec: undefined, token: (token ?? user.token)?.trim(), ...certificate };
}
