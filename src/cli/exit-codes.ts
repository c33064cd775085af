import type { Verdict } from '../diagnose/report.js';

export const EXIT = {
  clear: 0,
  cause: 1,
  usage: 2,
  inconclusive: 3,
  fixFailed: 4,
  crash: 70,
  interrupted: 130,
} as const;

export const EXIT_FOR: Record<Verdict, number> = {
  'no-cause-found': EXIT.clear,
  'cause-found': EXIT.cause,
  inconclusive: EXIT.inconclusive,
};
