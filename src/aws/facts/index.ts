import type { Fact } from '../../facts/fact.js';
import { scalingFacts } from './scaling.js';
import { taggingFacts } from './tagging.js';

export const facts: Fact[] = [...scalingFacts, ...taggingFacts];
