import { createHmac } from 'node:crypto';
import known from './words.generated.json' with { type: 'json' };

// The vendors' own words, which no check compares with, but which tell a reader what a name is.
const VENDORS = `amazonaws aws amazon arn elb elasticloadbalancing loadbalancer targetgroup autoscaling eks gke kops gce googleapis
  gserviceaccount iam compute internal www https com io net k8s kubernetes kube system default public node lease svc
  cluster local topology hostname beta linux windows amd64 arm64 coredns proxy grp pool true false none null querya queryaaaa querysrv
  sg rtb acl eni igw vpce pcx pl tgw dopt owned shared`;

const NAMES = new Set([...known.names, ...VENDORS.split(/\s+/)]);
const PROSE = new Set(known.prose);

/** A word that carries meaning wherever it stands: the code compares with it, or it is a port or a version. */
export function isMeaningful(word: string): boolean {
  return NAMES.has(word) || /^(.|\d{1,5}|v\d+((alpha|beta)\d+)?)$/.test(word);
}

/** A word of netdoctor's own messages. It may stay in a sentence, unless the customer has a name like it. */
export function isProse(word: string): boolean {
  return PROSE.has(word);
}

/**
 * A keyed stand-in for a lower-case word. Words that start alike still do, and hexadecimal stays so, because the clouds
 * build names from the first characters of ids and of other names.
 */
export function standInFor(word: string, secret: string, isTaken: (word: string) => boolean): string {
  for (let round = 0; ; round++) {
    const standIn = [...word].map((letter, at) => swapped(letter, word.slice(0, at), `${secret}${round}`)).join('');
    if (!isMeaningful(standIn) && !isProse(standIn) && !isTaken(standIn)) return standIn;
    // Among very short words, every stand-in may be taken.
    if (round > 50) return standInFor(`${word}x`, secret, isTaken);
  }
}

function swapped(letter: string, before: string, secret: string): string {
  const letters = /^[\da-f]*$/.test(before) ? ['abcdef', 'ghijklmnopqrstuvwxyz'] : ['abcdefghijklmnopqrstuvwxyz'];
  const alphabet = ['0123456789', ...letters].find((set) => set.includes(letter));
  if (!alphabet) return 'x';
  const shift = 1 + (createHmac('sha256', secret).update(before).digest().readUInt32BE() % (alphabet.length - 1));
  return alphabet[(alphabet.indexOf(letter) + shift) % alphabet.length] as string;
}
