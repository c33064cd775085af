import type { Kind } from './kind.js';
import type { Settings } from './view.js';

/** How the vendor's own tool reads a provider's kinds. A kind with no step is read once, with no scope. */
export interface Script {
  tool: string;
  /** The shell lines that aim the tool. */
  setup(settings: Settings): (string | undefined)[];
  /** In order: a step can use what an earlier one has read. */
  steps: Step[];
}

export interface Step {
  kinds: Kind[];
  /** Each part between slashes is a fixed word or, with `from`, a variable such as `__region__`. */
  scope: string;
  /** Kinds that are already read, and the jq that gives the scopes from one of their items. */
  from?: [kinds: Kind[], jq: string];
  /** Where one command answers for several scopes: the jq that gives `{scope, items}` for each. */
  pages?: string;
}
