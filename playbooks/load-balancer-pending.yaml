id: load-balancer-pending
title: A Service or Ingress never gets an address
keywords: [pending, EXTERNAL-IP, no address, load balancer, ALB, NLB, ELB, Ingress, subnet tags, controller, IAM]

errors:
  - unable to (discover|resolve) at least one subnet
  - couldn't auto-discover subnets
  - subnets count less than minimal required count
  - At least two subnets in two different Availability Zones must be specified
  - could not find any suitable subnets for creating the ELB
  - Not enough IP space available in subnet-
  - Multiple (un)?tagged security groups found for instance
  - TargetGroup port is empty
  - unable to find port \S+ on service
  - pattern: (failed to ensure load balancer|Failed deploy model).{0,400}?RulesPerSecurityGroupLimitExceeded
    priority: 1
  - Constraint constraints/compute\.restrictLoadBalancerCreationForTypes violated
  - (An active proxy-only subnetwork|A reserved and active subnetwork) is required
  - 'Translation failed: invalid ingress spec|expected "NodePort" or "LoadBalancer"'
  - pattern: (Error syncing|failed to ensure) load balancer.{0,600}?(IP_SPACE_EXHAUSTED|IP space of)
    priority: 1
  - "not authorized to perform:? elasticloadbalancing:"
  - pattern: Error syncing load balancer|failed to ensure load balancer|Failed (build|deploy) model due to
    priority: -1

inputs:
  service:
    about: The Service, as NAMESPACE/NAME. With neither this nor an Ingress, all that have no address are checked.
    type: object
    optional: true
  ingress:
    about: The Ingress, as NAMESPACE/NAME.
    type: object
    optional: true

let:
  asked: inquiry(input.?service.orValue(''), input.?ingress.orValue(''), error)
  onAws: cluster.cloud == 'aws'
  plans: aws.plans(asked)
  unmade: plans.filter(plan, plan.waiting)
  internalByDefault: plans.filter(plan, plan.defaulted && plan.scheme == 'internal')
  # Only the cloud provider opens the nodes' group before the load balancer has an address.
  opensGroup: error.matches('Multiple (un)?tagged security groups|RulesPerSecurityGroup') || unmade.exists(plan, plan.byCloudProvider)
  choices: "opensGroup ? aws.nodeChoices : []"

observed: >-
  asked.waiting.map(request, request.label + ' has no address.')
  + asked.complaints.map(complaint, complaint.subject + ': ' + complaint.message)

hypotheses:
  - title: No running controller takes it
    each: { request: asked.waiting }
    when: claim(request).state == 'unserved'
    cause: wrong-controller
    resource: "{{ request.label }}"
    explain: "Nothing makes a load balancer for {{ request.label }}. {{ claim(request).reason }}"
    fix: { advice: "{{ claim(request).remedy }}" }
    ruledOut: "{{ size(asked.waiting) == 1 ? claim(asked.waiting[0]).reason : 'Each has a controller.' }}"
    manual:
      - kubectl get services,ingresses,ingressclasses -A -o wide
      - kubectl get deployments -A -l app.kubernetes.io/name=aws-load-balancer-controller
      - gcloud container clusters describe CLUSTER --format='value(addonsConfig.httpLoadBalancing)'

  - title: It belongs to a controller that netdoctor does not know
    each: { request: asked.waiting }
    when: claim(request).state == 'foreign'
    unknown:
      what: "{{ request.label }} belongs to another controller, whose decisions are not evaluated. {{ claim(request).reason }}"
      settle: "Read that controller's log, and: kubectl describe {{ request.handle }}"
    ruledOut: It belongs to one of the cloud's controllers.
    manual: [kubectl get ingressclasses]

  - title: The Ingress names a port that its Service lacks
    each: { request: asked.waiting, fault: missingPorts(request) }
    when: claim(request).state == 'served'
    cause: service-port-mismatch
    resource: "{{ fault.resource }}"
    explain: "No load balancer is made for {{ request.label }}. {{ fault.summary }}"
    fix: { advice: "Name one of the Service's own ports, not its targetPort: kubectl edit {{ request.handle }}" }
    ruledOut: Its Services have the ports that it names.
    manual: [kubectl describe ingress NAME -n NAMESPACE]

  - title: A missing permission or a policy stops the controller
    each: { complaint: asked.complaints }
    when: has(complaint.prohibition)
    cause: controller-permissions
    resource: "{{ complaint.prohibition.resource }}"
    explain: "{{ complaint.subject }} shows that {{ complaint.prohibition.reason }}."
    evidence: "[complaint.message]"
    fix: { advice: "{{ complaint.prohibition.remedy }}" }
    ruledOut: No standing warning tells of a refusal.
    manual:
      - kubectl get events -A --field-selector type=Warning
      - gcloud org-policies describe compute.restrictLoadBalancerCreationForTypes --effective --project PROJECT

  # AWS: the controller
  - title: Its annotations are for another controller
    if: onAws
    each: { plan: plans }
    when: size(plan.ignored) > 0
    cause: wrong-controller
    resource: "{{ plan.subject }}"
    explain: >-
      {{ plan.subject }} is served by {{ plan.maker }}, which ignores {{ sentence(plan.ignored) }} and makes
      an {{ plan.scheme }} load balancer{{ plan.byCloudProvider ? ' with instance targets' : '' }}.
    fix:
      advice: >-
        For the other scheme, this controller reads {{ plan.otherScheme }}.
        {{ plan.byCloudProvider ? 'To hand it to aws-load-balancer-controller, create it again with loadBalancerClass service.k8s.aws/nlb.' : '' }}
        A change of scheme or controller means a new load balancer with a new name.
    ruledOut: The controller reads the annotations that it has.
    manual: ["kubectl get service NAME -n NAMESPACE -o jsonpath='{.metadata.annotations}'"]

  # AWS: subnets
  - title: The load balancer is internet-facing, and no subnet is public
    if: onAws
    each: { plan: unmade }
    when: plan.placement.lacks == 'public subnet'
    cause: no-public-subnet
    resource: internet-facing
    explain: >-
      For {{ plan.subject }}, {{ plan.maker }} wants an internet-facing load
      balancer{{ plan.defaulted ? ', its default' : '' }}, but no subnet of the VPC has a route to an internet gateway.
    evidence: plan.placement.reasons
    fix:
      advice: If only private clients call it, make it internal. Otherwise route a subnet in each zone to an internet gateway.
      formats: { kubectl: "kubectl annotate --overwrite {{ plan.handle }} {{ plan.otherScheme }}" }
    ruledOut: Some subnet's routes suit the scheme.
    manual: ["aws ec2 describe-route-tables --filters Name=vpc-id,Values=VPC 'Name=route.gateway-id,Values=igw-*'"]

  - title: No subnet has the role tag for its scheme
    if: onAws
    each: { plan: unmade }
    when: plan.placement.lacks == 'role tag'
    cause: subnet-role-tag
    resource: "{{ plan.roleTag }}"
    explain: >-
      For {{ plan.subject }}, {{ plan.maker }} wants an {{ plan.scheme }} load
      balancer{{ plan.defaulted ? ', its default' : '' }}, and finds no usable subnet tagged {{ plan.roleTag }}=1.
    evidence: plan.placement.reasons
    fix:
      advice: >-
        Tag a {{ plan.scheme == 'internal' ? 'private' : 'public' }} subnet in each zone.
        {{ plan.defaulted ? 'If you meant the other scheme, do this instead: kubectl annotate ' + plan.handle + ' ' + plan.otherScheme : '' }}
      changes: plan.placement.roleTagging
    ruledOut: The controller finds subnets for the scheme.
    manual: ["aws ec2 describe-subnets --filters Name=vpc-id,Values=VPC 'Name=tag-key,Values=kubernetes.io/role/*'"]

  - title: Its subnets are not tagged for this cluster
    if: onAws
    each: { plan: unmade }
    when: size(plan.placement.foreign) > 0
    cause: subnet-other-cluster
    resource: "{{ plan.roleTag }}"
    explain: >-
      For {{ plan.subject }}, {{ plan.maker }} leaves out {{ sentence(plan.placement.foreign.map(subnet, subnet.id)) }},
      for want of the tag {{ plan.clusterTag }}.
    evidence: plan.placement.reasons
    fix:
      advice: >-
        {{ plan.clusterTag == 'kubernetes.io/cluster/' + cluster.name
        ? "Mark them as shared with this cluster. Another cluster's tag stays."
        : "The controller's --cluster-name is not " + cluster.name + '. Correct that if it is a slip, or else mark the subnets as shared.' }}
      changes: plan.placement.foreign.map(subnet, aws.tag(subnet.id, plan.clusterTag, 'shared'))
    ruledOut: No subnet that it needs belongs to another cluster alone.
    manual: ["aws ec2 describe-subnets --filters Name=vpc-id,Values=VPC 'Name=tag-key,Values=kubernetes.io/cluster/*'"]

  - title: Its subnets have too few free addresses
    if: onAws
    each: { plan: unmade, subnet: plan.placement.full }
    when: "true"
    cause: subnet-full
    resource: "{{ subnet.id }}"
    explain: >-
      Subnet {{ subnet.id }} in {{ subnet.zone }} has {{ subnet.free }} free addresses, and the load balancer of
      {{ plan.subject }} needs 8.
    evidence: plan.placement.reasons
    fix:
      advice: >-
        A subnet cannot grow. Free addresses in {{ subnet.id }}, or add a larger subnet in {{ subnet.zone }}, tag it
        {{ plan.roleTag }}=1 in place of this one, or name it in {{ plan.prefix }}subnets.
    ruledOut: Each subnet that it needs has 8 free addresses.
    manual:
      - aws ec2 describe-subnets --filters Name=vpc-id,Values=VPC --query 'Subnets[].[SubnetId,AvailableIpAddressCount]'

  - title: Its subnets are in too few zones
    if: onAws
    each: { plan: unmade }
    when: plan.placement.lacks == 'zones'
    cause: too-few-zones
    resource: "{{ plan.roleTag }}"
    explain: >-
      For {{ plan.subject }}, {{ plan.maker }}
      {{ size(plan.placement.doubled) > 0
      ? 'takes one subnet in each zone, and ' + sentence(plan.placement.doubled.map(subnet, subnet.id)) + ' is a second one'
      : 'needs ' + plan.scheme + ' subnets in two zones, and finds only ' + sentence(plan.placement.candidates.map(subnet, subnet.id + ' in ' + subnet.zone)) }}.
    evidence: plan.placement.reasons
    fix:
      advice: >-
        Give it one subnet in each of two zones or more: tagged {{ plan.roleTag }}=1, or listed in
        {{ plan.prefix }}subnets, which takes the place of the tags.
      changes: plan.placement.roleTagging
    ruledOut: It has subnets in enough zones.
    manual:
      - aws ec2 describe-subnets --filters Name=vpc-id,Values=VPC --query 'Subnets[].[SubnetId,AvailabilityZone]'

  - title: It names a subnet that does not exist
    if: onAws
    each: { plan: unmade }
    when: size(plan.placement.missing) > 0
    cause: subnet-missing
    resource: "{{ plan.subject }}"
    explain: "{{ plan.subject }} asks for {{ sentence(plan.placement.missing) }}, which is not a subnet of the cluster's VPC."
    fix: { advice: "Correct {{ plan.prefix }}subnets, or remove it so that subnets are found by their tags." }
    ruledOut: It names no subnet that is missing.
    manual: ["aws ec2 describe-subnets --filters Name=vpc-id,Values=VPC"]

  - title: It is internet-facing, and gets a private subnet
    if: onAws
    each: { plan: "unmade.filter(plan, plan.scheme == 'internet-facing')", subnet: plan.placement.chosen }
    when: subnet.isCutOff
    cause: subnet-role-mismatch
    resource: "{{ subnet.routeTable }}"
    explain: >-
      For the internet-facing load balancer of {{ plan.subject }}, {{ plan.maker }} takes {{ subnet.id }}, whose route
      table {{ subnet.routeTable }} has no route to an internet gateway.
    fix:
      advice: >-
        Move the tag {{ plan.roleTag }}, or the entry in {{ plan.prefix }}subnets, from {{ subnet.id }} to a public
        subnet in {{ subnet.zone }}. For private clients only, set {{ plan.otherScheme }}.
    ruledOut: The subnets that it gets are public.
    manual: ["aws ec2 describe-route-tables --filters Name=association.subnet-id,Values=SUBNET"]

  # AWS: targets and security groups
  - title: It has instance targets, and a Service has no node port
    if: onAws
    each: { plan: plans }
    when: size(plan.lackingNodePorts) > 0
    cause: target-type
    resource: "{{ plan.subject }}"
    explain: >-
      {{ plan.subject }} has target type instance, which needs a node port, and Service
      {{ sentence(plan.lackingNodePorts) }} has none, as a ClusterIP never does.
    fix:
      advice: Send to the pods directly, if they have VPC addresses. Otherwise make the Service a NodePort.
      formats: { kubectl: "kubectl annotate --overwrite {{ plan.handle }} {{ plan.targetTypeKey }}=ip" }
    ruledOut: The target type suits its Services.
    manual: [kubectl get services -n NAMESPACE]

  - title: It has instance targets, and the cluster has no instance
    if: onAws
    each: { plan: unmade }
    when: plan.lacksInstances
    cause: target-type
    resource: "{{ plan.subject }}"
    explain: "For {{ plan.subject }}, {{ plan.maker }} uses instance targets, but the cluster runs on Fargate alone."
    fix:
      advice: >-
        Fargate needs ip targets:
        {{ plan.byCloudProvider ? 'create it again with loadBalancerClass service.k8s.aws/nlb, for aws-load-balancer-controller, and' : '' }}
        set {{ plan.targetTypeKey }} to ip.
    ruledOut: It has ip targets, or there are instances.
    manual: [kubectl get nodes -L eks.amazonaws.com/compute-type]

  - title: The VPC does without the internet, and the controller cannot reach AWS
    if: onAws && unmade.exists(plan, !plan.byCloudProvider) && aws.usesEndpointsOnly
    each: { service: "['ec2', 'elasticloadbalancing']" }
    trace:
      from: podsLabelled('kube-system', 'aws-load-balancer-controller')
      to: dialled(service + '.' + cluster.location + '.amazonaws.com:443', 'tcp')
    ruledOut: It reaches the VPC endpoints that it needs.
    manual: ["aws ec2 describe-vpc-endpoints --filters Name=vpc-id,Values=VPC"]

  - title: Nodes have several security groups with the cluster's tag
    if: onAws
    each: { choice: choices }
    when: choice.fault == 'ambiguous'
    cause: ambiguous-security-group
    resource: "{{ sentence(choice.matching.map(group, group.id)) }}"
    explain: >-
      On {{ choice.holders }}, {{ sentence(choice.matching.map(group, group.label)) }} are each tagged for the
      cluster, so the cloud provider cannot tell which to open for a load balancer.
    fix: { advice: "{{ choice.advice }}", changes: choice.changes }
    ruledOut: Each node has at most one such group.
    manual: ["aws ec2 describe-security-groups --filters Name=tag-key,Values=kubernetes.io/cluster/CLUSTER"]

  - title: Nodes have several security groups, and none has the cluster's tag
    if: onAws
    each: { choice: choices }
    when: choice.fault == 'untagged'
    cause: no-tagged-security-group
    resource: "{{ sentence(choice.attached.map(group, group.id)) }}"
    explain: >-
      On {{ choice.holders }}, the groups are {{ sentence(choice.attached.map(group, group.label)) }}. None is tagged
      {{ choice.wanted }}, so the cloud provider cannot tell which to open for a load balancer.
    fix: { advice: "{{ choice.advice }}", changes: choice.changes }
    ruledOut: Each node has one group, or a tagged one.
    manual: ["aws ec2 describe-instances --instance-ids INSTANCE --query 'Reservations[].Instances[].SecurityGroups'"]

  - id: refused
    title: AWS has refused a rule for want of room
    if: onAws
    each: { complaint: asked.complaints }
    when: complaint.message.contains('RulesPerSecurityGroupLimitExceeded')
    cause: security-group-quota
    resource: "{{ aws.fullestGroup(complaint.message).id }}"
    explain: >-
      {{ complaint.subject }} shows that a security group has reached its quota of rules.
      {{ aws.fullestGroup(complaint.message).label }} has {{ aws.fullestGroup(complaint.message).inboundRules }} inbound ones.
    evidence: "[complaint.message]"
    fix: &room
      advice: >-
        Remove rules that are not needed, or list fewer source ranges. An NLB with a security group of its own needs one
        rule on the nodes, where one without needs several for each port. Or raise the quota, 60 by default.
      formats:
        cli: aws service-quotas request-service-quota-increase --service-code vpc --quota-code L-0EA8095F --desired-value 120 --region {{ quote(cluster.location) }}
    ruledOut: No standing warning tells of the quota.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  - title: The nodes' security group has no room for more rules
    if: onAws
    unless: refused
    each: { choice: choices }
    when: has(choice.chosen) && choice.chosen.inboundRules == 60
    cause: security-group-quota
    resource: "{{ choice.chosen.id }}"
    explain: "{{ choice.chosen.label }} is at the default quota of 60 inbound rules, so a load balancer's rules cannot be added."
    fix: *room
    ruledOut: It is not at the default quota.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  # GKE
  - title: The region has no proxy-only subnet
    if: "!onAws"
    each: { subject: gke.needingProxies(asked) }
    when: "!has(gke.proxyOnlySubnet.range)"
    cause: proxy-only-subnet
    resource: "{{ cluster.location }}"
    explain: >-
      {{ subject }} needs a regional load balancer, whose proxies run in an active proxy-only subnet. There is none in
      {{ gke.proxyOnlySubnet.place }}.
    evidence: gke.proxyOnlySubnet.nearMisses
    fix:
      advice: A new one needs an unused range, /26 at least and better /23. The firewall must then admit that range to the pods.
      formats: { cli: "{{ gke.proxyOnlySubnet.command }}" }
    ruledOut: "{{ gke.proxyOnlySubnet.range }} is the active one."
    manual: ["gcloud compute networks subnets list --filter='purpose~PROXY' --project HOST_PROJECT"]

  - title: Its subnet has no address left
    if: "!onAws"
    each:
      complaint: asked.complaints
      subnet: "[excerpt(complaint.message, '(?<=IP space of .{0,200}/subnetworks/)[a-z0-9-]+')]"
    when: subnet != ''
    cause: subnet-full
    # SUBNET/RANGE, as in pod-ip-exhaustion, so that a scan reports it once.
    resource: "{{ subnet }}/{{ subnet }}"
    explain: "{{ complaint.subject }} shows that subnet {{ subnet }} has no address left for an internal load balancer."
    evidence: "[complaint.message]"
    fix:
      advice: >-
        Name another subnet in the Service's annotation networking.gke.io/internal-load-balancer-subnet. Or widen this
        one, which cannot be undone: gcloud compute networks subnets expand-ip-range {{ quote(subnet) }} --prefix-length LENGTH
    ruledOut: No standing warning tells of a full subnet.
    manual: [gcloud compute addresses list --filter addressType=INTERNAL]

  - title: A Service behind the Ingress has neither endpoint groups nor a node port
    if: "!onAws"
    each: { request: asked.waiting }
    when: size(gke.lackingBackends(request)) > 0
    cause: target-type
    resource: "{{ request.label }}"
    explain: >-
      {{ request.label }} sends to {{ sentence(gke.lackingBackends(request)) }}, a ClusterIP Service whose annotation
      cloud.google.com/neg does not turn on network endpoint groups.
    fix: { advice: 'Annotate the Service with cloud.google.com/neg=''{"ingress":true}'', or make it a NodePort.' }
    ruledOut: Each Service has one or the other.
    manual: ["kubectl get service NAME -n NAMESPACE -o jsonpath='{.metadata.annotations}'"]

  - title: A Service behind the Ingress does not exist
    if: "!onAws"
    each: { request: asked.waiting, key: missingServices(request) }
    when: claim(request).state == 'served'
    cause: service-missing
    resource: "{{ key }}"
    explain: "{{ request.label }} sends to Service {{ key }}, which does not exist, so GKE makes no load balancer for it."
    fix: { advice: "Create the Service, or correct its name: kubectl edit {{ request.handle }}" }
    ruledOut: Its Services exist.
    manual: [kubectl describe ingress NAME -n NAMESPACE]

notes:
  - if: asked.named && size(asked.waiting) == 0
    text: >-
      {{ sentence(asked.requests.map(request, request.label + ' has its address, ' + request.addresses[0])) }}. If that does
      not answer, run: netdoctor --playbook load-balancer-unhealthy
  - if: onAws && asked.named && size(internalByDefault) > 0
    text: >-
      Nothing asks for a scheme, so {{ internalByDefault[0].maker }} makes a new load balancer internal. For clients on the
      internet, set {{ internalByDefault[0].otherScheme }}.
  - if: onAws && !asked.readable
    text: >-
      Without Kubernetes, only a pasted error tells what a controller wants. To see the subnets' roles and free
      addresses, run: netdoctor --playbook subnet-roles

otherwise:
  - if: size(asked.waiting) > 0
    suspect: The controller has said why in an Event. Those expire after about an hour
    check: kubectl describe {{ asked.waiting[0].handle }}
  - if: onAws
    suspect: The Load Balancer Controller fails before it writes an Event, or cannot reach AWS
    check: kubectl logs -n kube-system deployment/aws-load-balancer-controller --tail 100
  - if: onAws
    suspect: The account has reached its quota of load balancers or target groups
    check: aws elbv2 describe-account-limits --region {{ quote(cluster.location) }}
  - if: "!onAws"
    suspect: The project has reached a quota, such as that of forwarding rules or addresses
    check: gcloud compute project-info describe --project {{ quote(cluster.account) }}
