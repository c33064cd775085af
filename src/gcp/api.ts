import type { Reply } from '../inventory/kind.js';

export type Service = 'compute' | 'container';

export interface GcpRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  query?: Record<string, string | undefined>;
  body?: object;
}

export interface GcpApi {
  /** The project to read when nothing names another. */
  project: string;
  /** One request to a path from `projects/` on. It throws `Unknown` for a refusal that the user can mend. */
  call(service: Service, path: string, request?: GcpRequest): Promise<Reply>;
}
