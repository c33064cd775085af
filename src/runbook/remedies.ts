/** By cause code: what to do in general, for a hypothesis whose advice is worked out from the cluster. */
export const REMEDIES: Record<string, string | undefined> = {
  'no-ready-endpoints':
    "If the Service's selector matches no pod, correct it or start the pods. Otherwise find why they are not ready with kubectl describe pod.",
  'target-port-mismatch': "Set the Service's targetPort to the number or name of the port on which its pods listen.",
  'wrong-controller':
    'Start the controller that its class and annotations ask for, or give it the class of one that is running.',
  'ambiguous-security-group':
    "Run the Load Balancer Controller, from v2.7.0, with a --service-target-eni-security-group-tags that leaves one group on every node. Or untag or detach the spare groups, but never untag EKS's own.",
  'no-tagged-security-group':
    "Tag the group that should hold the load balancers' rules. Or correct the controller's --cluster-name or --service-target-eni-security-group-tags.",
  'controller-permissions':
    "On AWS, compare the controller's role with the iam_policy.json of its release, and check its trust policy. On GKE, grant the permission to GKE's service agent, or have the organization policy allow this type of load balancer.",
  'scaling-suspended': "Resume the group's processes with aws autoscaling resume-processes.",
  'subnet-full':
    'Add a subnet in the same zone, and give it to the node group, ENIConfig, Fargate profile or NodeClass. From version 1.18 the VPC CNI uses one tagged kubernetes.io/role/cni=1 by itself. Meanwhile, a low WARM_IP_TARGET frees spare addresses.',
  'subnet-role-mismatch': 'Move it to a subnet that routes to an internet gateway, in the same zone.',
};
