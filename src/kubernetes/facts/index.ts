import type { Fact } from '../../facts/fact.js';

export const facts: Fact[] = [];
