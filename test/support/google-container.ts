import { randomUUID } from 'node:crypto';
import { clusterPath } from '../../src/gcp/kinds/clusters.js';
import { projectOf } from '../../src/gcp/links.js';
import { rpcError } from './google-errors.js';

/** The GKE API over a sample's cluster. It returns a function from a request to its reply. */
export function containerApi(sample, options) {
  let running = null;
  const operations = new Map();

  function update({ body: { update }, fault }) {
    const { cluster } = sample;
    if (running) {
      throw rpcError(400, 'FAILED_PRECONDITION', `Cluster is running incompatible operation ${running.reply.name}.`);
    }
    if (update.etag && update.etag !== cluster.etag) throw rpcError(409, 'ABORTED', 'The etag is not the current one.');
    const desired = update.desiredControlPlaneEndpointsConfig?.ipEndpointsConfig;
    if (!desired) throw rpcError(400, 'INVALID_ARGUMENT', 'Must specify a field to update.');

    const name = `operation-1700000000000-${randomUUID()}`;
    const place = clusterPath(cluster).replace(/\/clusters\/.*/, '');
    const selfLink = `https://container.googleapis.com/v1/${place}/operations/${name}`;
    const reply = { name, selfLink, zone: cluster.location, operationType: 'UPDATE_CLUSTER', status: 'RUNNING' };
    const failure = fault?.operationError;
    const end = () => (failure ? { error: { code: 13, message: failure.message } } : void configure(cluster, desired));
    const operation = { reply: { ...reply, targetLink: cluster.selfLink }, looks: options.looks, end };
    operations.set(`${place}/operations/${name}`, operation);
    running = operation;
    if (options.looks === 0) advance();
    return operation.reply;
  }

  // Time passes by one step with each look at the operation or at its cluster.
  function advance() {
    if (!running || --running.looks > 0) return;
    running.reply = { ...running.reply, status: 'DONE', ...running.end() };
    running = null;
  }

  return (request) => {
    const { method, path } = request;
    const cluster = () => ({
      currentNodeVersion: sample.cluster.currentMasterVersion,
      ...sample.cluster,
      ...(running && { status: 'RECONCILING' }),
    });
    if (/^projects\/[^/]+\/locations\/-\/clusters$/.test(path)) {
      return projectOf(path) === projectOf(sample.cluster.selfLink)
        ? { clusters: [cluster(), ...options.neighbours] }
        : {};
    }
    const isCluster = path === clusterPath(sample.cluster);
    if (!isCluster && !operations.has(path)) throw rpcError(404, 'NOT_FOUND', `Not found: ${path}.`);
    if (method === 'PUT') return update(request);
    advance();
    return isCluster ? cluster() : operations.get(path).reply;
  };
}

/** A setting that is sent replaces the old one whole, and shows in the older field as well as in the current one. */
function configure(cluster, { authorizedNetworksConfig, globalAccess }) {
  const current = cluster.controlPlaneEndpointsConfig?.ipEndpointsConfig ?? {};
  if (authorizedNetworksConfig) {
    const { cidrBlocks, ...rest } = authorizedNetworksConfig;
    current.authorizedNetworksConfig = { ...rest, ...(cidrBlocks?.length > 0 && { cidrBlocks }) };
    cluster.masterAuthorizedNetworksConfig = current.authorizedNetworksConfig;
  }
  if (globalAccess !== undefined) {
    current.globalAccess = globalAccess;
    cluster.privateClusterConfig.masterGlobalAccessConfig = globalAccess ? { enabled: true } : undefined;
  }
  cluster.etag = randomUUID();
}
