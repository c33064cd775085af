import { describe, expect, it } from 'vitest';
import { leadsTo, settingsFrom } from '../../../src/gcp/live/context.js';

const NAME = 'gke_atlas-live_us-east4-b_atlas';
const GATEWAY = 'https://us-east4-connectgateway.googleapis.com/v1/projects/4711/locations/us-east4/gkeMemberships';
const cluster = { name: 'atlas', account: 'atlas-live', location: 'us-east4-b', servers: ['172.20.8.2', 'x.gke.goog'] };

const context = (name, server = 'https://172.20.8.2', rest = {}) => ({ name, cluster: name, server, ...rest });
const plugin = (...flags) => ({ exec: { words: ['/usr/bin/gke-gcloud-auth-plugin', ...flags], env: {} } });
const gateway = (project, member) => context(`connectgateway_${project}_us-east4_${member}`, `${GATEWAY}/${member}`);

describe('settingsFrom', () => {
  const all = { project: 'atlas-live', location: 'us-east4-b', cluster: 'atlas' };

  it.each([
    ["gcloud's name", context(NAME), all],
    ['a renamed context', context(NAME, undefined, { name: 'prod' }), all],
    ['a gateway', gateway('atlas-live', 'member'), { project: 'atlas-live' }],
    ['the plugin alone', context('prod', undefined, plugin()), {}],
    ['a DNS endpoint', context('prod', 'https://x.gke.goog'), {}],
    ["the plugin's account", context('prod', undefined, plugin('--account', 'a@b.c')), { login: 'a@b.c' }],
    [
      "the plugin's default credentials",
      context('prod', undefined, plugin('--use_application_default_credentials')),
      { login: 'application-default' },
    ],
    ['nothing from another cloud', context('arn:aws:eks:eu-west-1:111122223333:cluster/atlas'), undefined],
  ])('reads %s', (_name, given, settings) => expect(settingsFrom(given)).toEqual(settings));
});

describe('leadsTo', () => {
  it.each([
    ['its name, through a tunnel', context(NAME, 'https://127.0.0.1:8443'), true],
    ["another project's cluster with the same private address", context('gke_other_us-east4-b_atlas'), false],
    ['its address under any name', context('prod'), true],
    ['its DNS endpoint', context('prod', 'https://x.gke.goog:443'), true],
    ['another address', context('prod', 'https://172.20.8.20'), false],
    ['a membership of its name', gateway('atlas-live', 'atlas'), true],
    ['a membership of another name', gateway('atlas-live', 'other'), false],
    ["another project's membership", gateway('other', 'atlas'), false],
  ])('%s', (_name, given, expected) => expect(leadsTo(given, cluster)).toBe(expected));

  it('goes by the membership that the cluster names', () => {
    const member = { ...cluster, servers: ['//gkehub.googleapis.com/projects/4711/locations/us-east4/memberships/m1'] };
    expect(leadsTo(gateway('atlas-live', 'm1'), member)).toBe(true);
    expect(leadsTo(gateway('atlas-live', 'atlas'), member)).toBe(false);
  });
});
