/** An error reply of a Google API. */
export class GoogleError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly rest = {},
  ) {
    super(message);
  }

  get body() {
    return { error: { code: this.code, message: this.message, ...this.rest } };
  }
}

/** In Compute's shape, with a `reason` such as `notFound`. */
export function computeError(code: number, reason: string, message: string) {
  return new GoogleError(code, message, { errors: [{ message, domain: 'global', reason }] });
}

/** In the shape of GKE and of the front end that all APIs share, with a `status` such as `ABORTED`. */
export function rpcError(code: number, status: string, message: string, reason?: string, metadata?: object) {
  const info = { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'googleapis.com', metadata };
  return new GoogleError(code, message, { status, details: reason && [info] });
}

export const notFound = (path: string) => computeError(404, 'notFound', `The resource '${path}' was not found`);

export const denied = (permission: string, project: string) =>
  computeError(403, 'forbidden', `Required '${permission}' permission for 'projects/${project}'`);

export const rateLimited = () => computeError(403, 'rateLimitExceeded', 'Rate Limit Exceeded');

export const unavailable = () => rpcError(503, 'UNAVAILABLE', 'The service is currently unavailable.');

export const unauthenticated = () =>
  rpcError(401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.');
