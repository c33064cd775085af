import type { Access } from '../../facts/provider.js';
import type { AwsApi } from '../api.js';

export const access = {} as Access<AwsApi>;
