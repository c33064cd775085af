/** By cause code: what to do in general, for a hypothesis whose advice is worked out from the cluster. */
export const REMEDIES: Record<string, string | undefined> = {
  'no-ready-endpoints':
    "If the Service's selector matches no pod, correct it or start the pods. Otherwise find why they are not ready with kubectl describe pod.",
  'target-port-mismatch': "Set the Service's targetPort to the number or name of the port on which its pods listen.",
  'wrong-controller':
    'Start the controller that its class and annotations ask for, or give it the class of one that is running.',
  'scaling-suspended': "Resume the group's processes with aws autoscaling resume-processes.",
  'subnet-role-mismatch': 'Move it to a subnet that routes to an internet gateway, in the same zone.',
};
