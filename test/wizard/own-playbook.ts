import { dirname } from 'node:path';
import { kopsSample } from '../../src/sample/aws-kops.js';
import { scratchFile } from '../support/run.js';

export const LONG_COMMAND = `jamctl clear ${Array.from({ length: 14 }, (_, index) => `--lane ${index}`).join(' ')} --now`;

export const JAM_ERROR = [
  'Error from server (InternalError): error when creating "app.yaml":',
  'the queue "orders" is jammed',
  'and will stay so',
].join('\n');

const JAM = `
id: jam
title: A queue is jammed
keywords: [gridlock]
errors: ['queue "(?<queue>[^"]+)" is jammed']
inputs:
  queue: { ask: Which queue?, type: name, choices: "['orders', 'orders-eu', 'clear', 'flood', 'foggy']" }
  port: { ask: Which port?, type: port, optional: true, choices: "['8080']" }
hypotheses:
  - title: Its lane is closed
    when: "input.queue.startsWith('orders')"
    cause: route
    explain: "The lane of {{ input.queue }} is closed."
    evidence: "['A sign says so.']"
    ruledOut: The lane is open.
    fix:
      advice: Open the lane.
      formats: { cli: "${LONG_COMMAND}", terraform: 'resource "lane" "open" {}' }
  - title: It is flooded
    each: { lane: "input.queue == 'flood' ? ${JSON.stringify(Array.from({ length: 300 }, (_, index) => index + 1))} : [0]" }
    when: lane > 0
    cause: nat
    resource: "lane-{{ lane }}"
    explain: "Lane {{ lane }} is flooded."
    ruledOut: Every lane is dry.
  - title: Nobody can see
    when: "input.queue == 'foggy'"
    unknown: { what: The fog hides the lanes., settle: "Ask: jamctl radar" }
otherwise:
  - { suspect: A slow driver, check: jamctl top }
`;

const VISITOR = `
id: visitor
title: A visitor is turned away
inputs:
  client: { ask: Who is turned away?, type: source }
hypotheses:
  - { title: The door is shut, when: "true", cause: route, explain: "The door is shut to {{ input.client }}." }
`;

/** Flags for a healthy snapshot and two playbooks whose results depend only on their answers. */
export function ownPlaybooks(replies = kopsSample().replies()) {
  return {
    playbooks: [dirname(scratchFile('jam.yaml', JAM)), dirname(scratchFile('visitor.yaml', VISITOR))],
    snapshot: [scratchFile('cluster.json', JSON.stringify(replies))],
  };
}
