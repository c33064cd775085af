import { stat } from 'node:fs/promises';
import { execa } from 'execa';
import type { RenderContext, TerraformResource } from '../fix/change.js';
import { indexBy } from '../inventory/index-by.js';
import { UsageError } from '../text/usage-error.js';

const PROGRAMS = ['terraform', 'tofu'];
const TIMEOUT = 120_000;

/** An id that a cloud gives out, and so only one resource has. */
const UNIQUE_ID = /^(arn:|projects\/|[a-z-]+-[\da-f]{8,}$)/;
/** Any other id is a name, which a role or a database may share with the cluster. Of those, fixes are for these types. */
const NAMED_TYPE =
  /^(aws_(eks_cluster|autoscaling_group)|google_compute_router_nat|kubernetes_(deployment|network_policy)(_v1)?)$/;

interface StateModule {
  address?: string;
  resources?: (TerraformResource & { mode: string })[];
  child_modules?: StateModule[];
}

/** Looks resources up by their cloud id in the state of a Terraform directory. The state stays in memory. */
export async function readTerraformState(folder: string, signal?: AbortSignal): Promise<RenderContext['managed']> {
  const root: StateModule | undefined = JSON.parse(await show(folder, signal)).values?.root_module;
  if (!root)
    throw new UsageError(
      `The Terraform state in ${folder} is empty.`,
      'Give --terraform-dir the directory where you run apply, with its workspace selected.',
    );
  const known = resourcesOf(root).filter(({ type, values }) => UNIQUE_ID.test(`${values.id}`) || NAMED_TYPE.test(type));
  const resources = indexBy(known, ({ values }) => String(values.id));
  return (id) => resources.get(id)?.[0];
}

async function show(folder: string, cancelSignal?: AbortSignal): Promise<string> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new UsageError(`There is no directory ${folder}.`, 'Give --terraform-dir the directory where you run apply.');
  }
  const failures: string[] = [];
  for (const program of PROGRAMS) {
    const options = {
      cwd: folder,
      stdin: 'ignore',
      reject: false,
      timeout: TIMEOUT,
      maxBuffer: 500_000_000,
      cancelSignal,
    } as const;
    const result = await execa(program, ['show', '-json', '-no-color'], {
      ...options,
      env: { CHECKPOINT_DISABLE: '1' },
    });
    if (!result.failed) return result.stdout;
    // Never its stdout: a state holds secrets.
    if (result.code !== 'ENOENT')
      failures.push(`${program} show failed: ${result.stderr.trim() || result.shortMessage}`);
  }
  throw new UsageError(
    `Cannot read the Terraform state in ${folder}: ${failures[0] ?? 'neither terraform nor tofu is installed.'}`,
    'Run `terraform init` there, or leave --terraform-dir out.',
  );
}

function resourcesOf({
  address: module,
  resources = [],
  child_modules: children = [],
}: StateModule): TerraformResource[] {
  const own = resources
    .filter(({ mode }) => mode === 'managed')
    .map(({ address, type, values }) => ({ address, type, values, module }));
  return [...own, ...children.flatMap(resourcesOf)];
}
