import type { Access } from '../../facts/provider.js';
import type { GcpApi } from '../api.js';

export const access = {} as Access<GcpApi>;
