import type { World } from '../facts/world.js';

export function survey(_world: World): void {}
