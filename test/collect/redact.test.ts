import { X509Certificate } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressMap } from '../../src/collect/redact/addresses.js';
import { standInBundle } from '../../src/collect/redact/certificates.js';
import { redact } from '../../src/collect/redact/redact.js';
import { Translator } from '../../src/collect/redact/translator.js';
import { diagnose, scan } from '../../src/index.js';
import { addresses, PRIVATE, toAddress } from '../../src/net/addresses.js';
import { incidents } from '../../src/sample/incidents/index.js';
import { SAMPLE_CA_BUNDLE } from '../../src/sample/kubernetes-ca.js';
import { netdoctor, reportOf, scratchFile, scratchFolder } from '../support/run.js';
import { resultOf, snapshotOf } from './support.js';

const newKey = () => ({ netdoctorKey: 1 as const, secret: '5eed'.repeat(16), networks: [], words: [] });
const hide = (text) => new Translator(newKey()).translate(text, 'hide');

// Ranges and names that every cluster has.
const COMMON_ADDRESS =
  /^(0\.0\.0\.0|10\.0\.0\.0\/8|100\.64\.0\.0\/10|172\.16\.0\.0\/12|192\.168\.0\.0\/16|35\.|130\.211|209\.85|169\.254|199\.36)/;
const COMMON_NAMESPACE = /^(default|kube-system|cert-manager)$/;

test.each(incidents)('$playbook has the same result when redacted, and none of the names', async (incident) => {
  const { playbook, answers, error } = incident;
  const snapshot = await snapshotOf(incident.replies());
  const key = newKey();
  const redacted = redact(snapshot, key);
  const translator = new Translator(key);
  const hidden = (text) => translator.translate(text, 'hide');
  const inputs = Object.fromEntries(Object.entries(answers).map(([name, value]) => [name, hidden(value)]));

  const real = await diagnose({ playbook, inputs: answers, error, replies: [snapshot] });
  const report = await diagnose({ playbook, inputs, error: error && hidden(error), replies: [redacted] });
  expect(resultOf(report)).toEqual(resultOf(real));
  expect(resultOf(await scan({ replies: [redacted] }))).toEqual(resultOf(await scan({ replies: [snapshot] })));
  expect(translator.translate(report.causes[0].id, 'reveal')).toBe(real.causes[0].id);

  const itemsOf = (kind) => snapshot.replies.filter((reply) => reply.kind === kind).flatMap(({ items }) => items);
  const names = [
    real.target.cluster,
    real.target.account,
    ...[...itemsOf('kubernetes.nodes'), ...itemsOf('kubernetes.namespaces')].map(({ metadata }) => metadata.name),
    ...itemsOf('aws.subnets').map(({ SubnetId }) => SubnetId),
  ].filter((name) => !COMMON_NAMESPACE.test(name));
  const text = JSON.stringify(redacted);
  expect(names.filter((name) => text.includes(name))).toEqual([]);
  const addressesIn = (value) => new Set(JSON.stringify(value).match(/\d+\.\d+\.\d+\.\d+(\/\d+)?/g));
  const left = addressesIn(redacted);
  expect([...addressesIn(snapshot)].filter((address) => left.has(address) && !COMMON_ADDRESS.test(address))).toEqual(
    [],
  );
});

test.each([
  'kube-system',
  'kubernetes.io/role/internal-elb',
  '0.0.0.0/0 ::/0 10.0.0.0/8 130.211.0.0/22 35.191.4.7 169.254.169.254 203.0.113.123',
  'eu-west-1a europe-west4-b m6i.4xlarge 2025-03-01T09:00:00Z 30000-32767',
])('%s carries meaning, and stays', (text) => expect(hide(text)).toBe(text));

test.each([
  ['arn:aws:eks:eu-west-1:111122223333:cluster/Quarry', /^arn:aws:eks:eu-west-1:\d{12}:cluster\/[A-Z][a-z]{5}$/],
  ['ip-10-20-30-41.eu-west-1.compute.internal', /^ip-10-\d+-\d+-\d+\.eu-west-1\.compute\.internal$/],
  ['2a05:d018:1234:5600::/56', /^[23][\da-f:]+::\/56$/],
  ['sg-0123456789abcdef0', /^sg-(?!0123)[\da-f]{17}$/],
  ['müller-東京', /^\w{6}-\w{2}$/],
])('%s is replaced, and comes back', (text, form) => {
  const translator = new Translator(newKey());
  const hidden = translator.translate(text, 'hide');
  expect(hidden).toMatch(form);
  expect(hidden).not.toMatch(/111122223333|quarry|20-30|d018|ller/i);
  expect(translator.translate(hidden, 'reveal')).toBe(text);
});

test('a name that starts an id still does', () => {
  const [id, tag] = hide('9f3c1e7ab2d4c6 gke-quarry-9f3c1e7a-node').split(' ');
  expect(tag).toMatch(new RegExp(`^gke-[a-z]{6}-${id.slice(0, 8)}-node$`));
  expect(id).not.toContain('9f3c');
});

test('which range holds which address, and whether it is private, never changes', () => {
  const near = fc.constantFrom(0x0a140000, 0xac100000, 0xc0a80000, 0x64400000, 0xcb007100, 0x23bf0000, 0x08000000);
  const address = fc.tuple(near, fc.nat(2 ** 18)).map(([base, offset]) => toAddress(base + offset));
  const property = fc.property(fc.string(), address, address, fc.integer({ min: 0, max: 32 }), (secret, a, b, bits) => {
    const move = addressMap(secret, ['10.20.0.0/16']);
    const [block, one] = [move(`${a}/${bits}`, 'hide'), move(b, 'hide')];
    expect(addresses(block).covers(addresses(one))).toBe(addresses(`${a}/${bits}`).covers(addresses(b)));
    expect(PRIVATE.covers(addresses(one))).toBe(PRIVATE.covers(addresses(b)));
    expect(move(one, 'reveal')).toBe(b);
    expect(move('10.20.0.2', 'hide')).toBe(move('10.20.0.0/16', 'hide').replace('0/16', '2'));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a CA bundle keeps its dates and loses its name', () => {
  const [real, standIn] = [SAMPLE_CA_BUNDLE, standInBundle(SAMPLE_CA_BUNDLE)].map(
    (pem) => new X509Certificate(atob(pem)),
  );
  expect(standIn).toMatchObject({ validFrom: real.validFrom, validTo: real.validTo, subject: 'CN=redacted' });
  expect(atob(standInBundle(btoa('a private note')))).not.toContain('private');
});

test('the customer redacts, support diagnoses, and the customer reads the real names', async () => {
  const [{ playbook, answers, replies, cause }] = incidents;
  const file = join(scratchFolder(), 'snapshot.json');
  const source = scratchFile('replies.json', JSON.stringify(replies()));
  const { stderr } = await netdoctor(['collect', file, '--redact', '--snapshot', source]);
  expect(stderr).not.toContain('Warning');
  expect(statSync(`${file}.key`).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).not.toContain(JSON.parse(readFileSync(`${file}.key`, 'utf8')).secret);

  const { stdout: client } = await netdoctor(['translate', `${file}.key`, '--hide', answers.client]);
  expect(client).not.toBe(answers.client);
  const run = (snapshot, from) => reportOf(['--playbook', playbook, '--snapshot', snapshot, '--set', `client=${from}`]);
  const { stdout } = await netdoctor(['translate', `${file}.key`], { input: JSON.stringify(await run(file, client)) });
  const [{ summary, fix }] = (await run(source, answers.client)).causes;
  expect(JSON.parse(stdout).causes[0]).toMatchObject({ code: cause, summary, fix: { changes: fix.changes } });
});
