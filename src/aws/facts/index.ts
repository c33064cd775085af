import type { Fact } from '../../facts/fact.js';
import { taggingFacts } from './tagging.js';

export const facts: Fact[] = [...taggingFacts];
