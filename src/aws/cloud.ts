import type { Cloud } from '../facts/cloud.js';

export const cloud = {} as Cloud;
