import DataLoader from 'dataloader';
import type { Reply } from '../../inventory/kind.js';
import type { AwsApi } from '../api.js';

const MOST_A_CALL = 20;

/** Joins the DescribeTags calls that are made at the same moment, each for one load balancer or target group. */
export function batchingTags(call: AwsApi['call']): AwsApi['call'] {
  const batches = {
    elb: batchOf((names) => call('elb', 'DescribeTags', { LoadBalancerNames: names }), 'LoadBalancerName'),
    elbv2: batchOf((arns) => call('elbv2', 'DescribeTags', { ResourceArns: arns }), 'ResourceArn'),
  };
  return async (service, operation, input: Reply) => {
    if (operation !== 'DescribeTags' || (service !== 'elb' && service !== 'elbv2'))
      return call(service, operation, input);
    const ids: string[] = input.ResourceArns ?? input.LoadBalancerNames;
    return { TagDescriptions: (await Promise.all(ids.map((id) => batches[service].load(id)))).flat() };
  };
}

function batchOf(describe: (ids: readonly string[]) => Promise<Reply>, key: string): DataLoader<string, Reply[]> {
  const load = async (ids: readonly string[]): Promise<Reply[][]> => {
    try {
      const { TagDescriptions = [] } = await describe(ids);
      return ids.map((id) => TagDescriptions.filter((tags: Reply) => tags[key] === id));
    } catch (error) {
      if (!/NotFound/.test((error as Error).name)) throw error;
      // One that was deleted a moment ago fails the whole call.
      return ids.length === 1 ? [[]] : (await Promise.all(ids.map((id) => load([id])))).flat();
    }
  };
  return new DataLoader(load, { maxBatchSize: MOST_A_CALL, cache: false });
}
