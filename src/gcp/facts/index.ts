import type { Fact } from '../../facts/fact.js';
import { controlPlaneFacts } from './control-plane.js';

export const facts: Fact[] = [...controlPlaneFacts];
