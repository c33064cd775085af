/** What a controller's complaint says that AWS refused, and to whom. */
export interface Denial {
  action: string;
  principal: string;
  /** False where it could not even get its role's credentials. */
  signedIn: boolean;
}

export function denialIn(message: string): Denial {
  const role = /assumed-role\/([\w+=,.@-]+)/.exec(message)?.[1];
  const signedIn = !/AssumeRole|NoCredentialProviders|refresh cached credentials/.test(message);
  return {
    action: /authorized to perform:? ([a-z\d-]+:\w+)/.exec(message)?.[1] ?? (signedIn ? 'an action' : 'credentials'),
    principal: role ? `role ${role}` : (/User: (arn:\S+)/.exec(message)?.[1] ?? "the controller's role"),
    signedIn,
  };
}
