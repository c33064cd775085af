import type { CloudProvider } from '../facts/provider.js';

export const findClusters: CloudProvider['clusters'] = () => ({ clusters: [], gaps: [] });
