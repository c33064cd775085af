import type { Reply } from '../inventory/kind.js';

export type Service = 'ec2' | 'elb' | 'elbv2' | 'autoscaling' | 'eks' | 'sts';

/** One region of one account. */
export interface AwsApi {
  region: string;
  /** One request, with retries and a deadline. It throws `Unknown` for a refusal that the user can mend. */
  call(service: Service, operation: string, input: object): Promise<Reply>;
}
