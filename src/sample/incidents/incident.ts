import type { Inputs } from '../../playbook/inputs.js';

/** A sample cluster with one thing wrong, and its story. */
export interface Incident {
  playbook: string;
  title: string;
  story: string;
  /** What the engineer would paste. */
  error?: string;
  /** The answers to the playbook's questions. */
  answers: Inputs;
  /** The code of the cause that leads the report. A test holds the playbook to it. */
  cause: string;
  replies(): object[];
}
