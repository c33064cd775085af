import { ProxyAgent } from 'proxy-agent';

/** The options of one client's `requestHandler`. Unlike the CLI, the SDK does not heed the proxy variables itself. */
export function transport(deadline: number): object {
  return {
    httpsAgent: new ProxyAgent({ keepAlive: true }),
    connectionTimeout: deadline / 6,
    requestTimeout: deadline / 2,
    throwOnRequestTimeout: true,
  };
}
