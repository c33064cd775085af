import { type Addresses, addresses } from '../../net/addresses.js';
import type { Endpoint } from '../../trace/endpoint.js';
import type { Instance } from '../kinds/compute.js';
import { pathOf, placeOf, regionOf } from '../links.js';

/** Whose routes apply: those of a network in one region, and those for some tags. */
export interface Vantage {
  network: string;
  region: string;
  tags: string[];
}

/** One network interface of a VM, or a stand-in for nodes whose VMs cannot be seen. */
export interface Machine extends Vantage {
  name: string;
  subnetwork: string;
  /** Emails, or the word `default`. */
  accounts: string[];
  primary: Addresses;
  aliases: Addresses;
  /** Set if it has an external address; empty if that address is not known. */
  external?: Addresses;
  status?: string;
  /** Equal for machines that rules and routes tell apart by address alone. */
  class: string;
}

const parsed = new WeakMap<Instance, Machine[]>();

/** One for each of the VM's interfaces. */
export function machinesOf(instance: Instance): Machine[] {
  const known = parsed.get(instance);
  if (known) return known;
  const machines = (instance.networkInterfaces ?? []).map(({ accessConfigs = [], aliasIpRanges = [], ...nic }) =>
    classified({
      name: instance.name,
      status: instance.status,
      network: pathOf(nic.network),
      subnetwork: pathOf(nic.subnetwork),
      region: regionOf(placeOf(instance.selfLink)),
      tags: instance.tags?.items ?? [],
      accounts: (instance.serviceAccounts ?? []).map(({ email }) => email),
      primary: addresses(nic.networkIP),
      aliases: addresses(aliasIpRanges.map(({ ipCidrRange }) => ipCidrRange)),
      external: accessConfigs.length > 0 ? addresses(accessConfigs.map(({ natIP }) => natIP)) : undefined,
    }),
  );
  parsed.set(instance, machines);
  return machines;
}

export function classified(machine: Omit<Machine, 'class'>): Machine {
  const { network, subnetwork, tags, accounts, external } = machine;
  return { ...machine, class: [network, subnetwork, tags.toSorted(), accounts, external !== undefined].join(' ') };
}

export function isRunning({ status = 'RUNNING' }: Machine): boolean {
  return status === 'RUNNING';
}

/** The tag that GKE puts on all the nodes of one cluster, and on nothing else. */
export function nodeTagOf({ tags }: Pick<Vantage, 'tags'>): string | undefined {
  return tags.find((tag) => /^gke-.*-[0-9a-f]{8}-node$/.test(tag));
}

/** Whether it runs as one of these service accounts; undefined if that cannot be told. */
export function runsAs({ accounts }: Machine, emails: readonly string[]): boolean | undefined {
  if (accounts.some((account) => emails.includes(account))) return true;
  // The default account's email holds the project's number, which no reply here gives.
  const mayBe =
    accounts.includes('default') && emails.some((email) => email.endsWith('-compute@developer.gserviceaccount.com'));
  return mayBe ? undefined : false;
}

/** An endpoint's `site` on Google Cloud. */
export interface Site {
  machine?: Machine;
}

export function machineEndpoint(machine: Machine, label: string): Endpoint {
  const site: Site = { machine };
  return { label, addresses: machine.primary, site };
}
