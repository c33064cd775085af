import type { Fact } from '../../facts/fact.js';
import { endpointFacts } from './endpoints.js';
import { serviceFacts } from './services.js';

export const facts: Fact[] = [...endpointFacts, ...serviceFacts];
