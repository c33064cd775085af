id: load-balancer-unhealthy
title: A load balancer's targets are unhealthy, or it gives 502, 504 or no answer
keywords:
  [unhealthy, health check, "502", "503", "504", bad gateway, target group, backend, ALB, NLB, NEG, Ingress, probe]

errors:
  - { pattern: "expect(ed)? exactly one securityGroup tagged with", priority: 1 }
  - RulesPerSecurityGroupLimitExceeded
  - Target is in an Availability Zone that is not enabled for the load balancer
  - Health checks failed with these codes
  - Target\.(Timeout|FailedHealthChecks|ResponseCodeMismatch)
  - Firewall change required by (security|network) admin
  - (All|Some) backend services are in UNHEALTHY state
  - failed_to_(pick|connect_to)_backend
  - { pattern: "502 Bad Gateway|504 Gateway Time-?out", priority: -2 }

inputs:
  service:
    about: The Service, as NAMESPACE/NAME. With neither this nor an Ingress, every load balancer is checked.
    type: object
    optional: true
  ingress:
    about: The Ingress, as NAMESPACE/NAME.
    type: object
    optional: true
  client:
    about: Who gets no answer. With it, the way from there to the load balancer is traced too.
    type: source
    optional: true

let:
  asked: inquiry(input.?service.orValue(''), input.?ingress.orValue(''), error)
  onAws: cluster.cloud == 'aws'
  # Hypotheses go through these to the pools, so that a load balancer that cannot be read hides no other.
  exposures: asked.exposures
  choices: aws.choices(asked)
  targetGroups: asked.knownPools.map(pool, aws.targetGroup(pool, error))

observed: asked.troubles

hypotheses:
  - id: ambiguous
    title: Targets have several security groups with the cluster's tag
    if: onAws
    each: { choice: choices }
    when: choice.fault == 'ambiguous'
    cause: ambiguous-security-group
    resource: "{{ sentence(choice.matching.map(group, group.id)) }}"
    explain: >-
      On {{ choice.holders }}, {{ sentence(choice.matching.map(group, group.label)) }} are each tagged
      {{ choice.wanted }}. With more than one such group, {{ choice.maker }} opens the backend port on none.
    evidence: choice.reasons
    fix: { advice: "{{ choice.advice }}", changes: choice.changes }
    ruledOut: The controller finds one group to open on each interface, such as {{ choices[0].chosen.id }} on {{ choices[0].holders }}.
    manual:
      - aws ec2 describe-network-interfaces --network-interface-ids ENI --query 'NetworkInterfaces[].Groups'
      - aws ec2 describe-security-groups --filters Name=tag-key,Values=kubernetes.io/cluster/CLUSTER

  - id: untagged
    title: Targets have several security groups, and none has the cluster's tag
    if: onAws
    each: { choice: choices }
    when: choice.fault == 'untagged'
    cause: no-tagged-security-group
    resource: "{{ sentence(choice.attached.map(group, group.id)) }}"
    explain: >-
      On {{ choice.holders }}, the groups are {{ sentence(choice.attached.map(group, group.label)) }}. None is tagged
      {{ choice.wanted }}, so {{ choice.maker }} opens the backend port on none.
    evidence: choice.reasons
    fix: { advice: "{{ choice.advice }}", changes: choice.changes }
    ruledOut: Each interface has one group, or a tagged one.
    manual: ["aws ec2 describe-security-groups --group-ids GROUP --query 'SecurityGroups[].Tags'"]

  - id: full
    title: The targets' security group has no room for the rule
    if: onAws
    each: { exposure: exposures, pool: exposure.pools, choice: "aws.targetGroup(pool, error).fullChoices" }
    when: has(choice.chosen)
    cause: security-group-quota
    resource: "{{ choice.chosen.id }}"
    explain: >-
      {{ choice.chosen.label }} has {{ choice.chosen.inboundRules }} inbound rules and is at its quota, so
      {{ choice.maker }} cannot add the one for {{ pool.label }}.
    evidence: aws.targetGroup(pool, error).warnings
    fix: &room
      advice: >-
        Remove rules that are not needed, or list fewer source ranges. An NLB with a security group of its own needs one
        rule on the nodes, where one without needs several for each port. Or raise the quota, 60 by default.
      formats:
        cli: aws service-quotas request-service-quota-increase --service-code vpc --quota-code L-0EA8095F --desired-value 120 --region {{ quote(cluster.location) }}
    ruledOut: No group that lacks a rule is at its quota.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  - title: A security group has no room for the rules of a load balancer that is yet to be made
    if: onAws && error.contains('RulesPerSecurityGroupLimitExceeded')
    unless: full
    each: { group: "[aws.fullestGroup(error)]" }
    when: group.inboundRules >= 60 || size(asked.waiting) > 0
    cause: security-group-quota
    resource: "{{ group.id }}"
    explain: "The pasted error shows that a group has reached its quota of rules. {{ group.label }} has {{ group.inboundRules }} inbound ones."
    fix: *room
    ruledOut: No group of the nodes is at the default quota.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  - title: The pods cannot be targets of that type
    if: onAws
    each: { exposure: exposures, pool: exposure.pools, targetGroup: "[aws.targetGroup(pool, error)]" }
    when: has(targetGroup.misfit)
    cause: target-type
    resource: "{{ pool.name }}"
    explain: "The type of {{ pool.label }} is {{ pool.ofNodes ? 'instance' : 'ip' }}, but {{ targetGroup.misfit }}."
    fix:
      advice: "{{ pool.ofNodes ? 'Send to the pods directly.' : 'Send to the nodes. The Service needs a node port for that.' }}"
      formats:
        kubectl: "kubectl annotate --overwrite {{ pool.handle }} {{ targetGroup.targetTypeKey }}={{ pool.ofNodes ? 'ip' : 'instance' }}"
    ruledOut: The target type suits the pods.
    manual: ["aws elbv2 describe-target-groups --query 'TargetGroups[].[TargetGroupName,TargetType]'"]

  # A target group with an obstacle is left to the cause above that names it.
  - title: Health checks or traffic do not get to the targets
    if: "!onAws || size(targetGroups) == 0 || targetGroups.exists(group, group.obstacle == '')"
    each:
      exposure: exposures
      pool: exposure.pools
      flow: "!onAws || aws.targetGroup(pool, error).obstacle == '' ? pool.flows : []"
    trace: { from: flow.from, to: flow.to }
    ruledOut: The rules let the checks and the load balancer's own traffic through, in every zone that has a target.
    manual:
      - aws elbv2 describe-target-health --target-group-arn ARN
      - aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP
      - gcloud compute backend-services get-health NAME --global
      - gcloud compute firewall-rules list --project HOST_PROJECT --filter='sourceRanges:35.191.0.0/16'
      - kubectl get networkpolicies -n NAMESPACE

  - title: For want of one tagged group, the backend port stays closed
    after: ambiguous
    causedBy: ambiguous
    each:
      exposure: exposures
      pool: exposure.pools.filter(pool, aws.targetGroup(pool, error).obstacle == 'ambiguous')
      flow: pool.flows
    trace: { from: flow.from, to: flow.to }
    ruledOut: A rule that was made earlier or by hand admits the load balancer.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  - title: For want of any tagged group, the backend port stays closed
    after: untagged
    causedBy: untagged
    each:
      exposure: exposures
      pool: exposure.pools.filter(pool, aws.targetGroup(pool, error).obstacle == 'untagged')
      flow: pool.flows
    trace: { from: flow.from, to: flow.to }
    ruledOut: A rule that was made earlier or by hand admits the load balancer.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  - title: For want of room, the backend port stays closed
    after: full
    causedBy: full
    each:
      exposure: exposures
      pool: exposure.pools.filter(pool, aws.targetGroup(pool, error).obstacle == 'full')
      flow: pool.flows
    trace: { from: flow.from, to: flow.to }
    ruledOut: A rule admits the load balancer.
    manual: ["aws ec2 describe-security-group-rules --filters Name=group-id,Values=GROUP"]

  - title: The nodes cannot pass calls on to the pods
    each: { exposure: exposures, pool: exposure.pools, flow: pool.secondLegs }
    trace: { from: flow.from, to: flow.to }
    ruledOut: Each node gets from the node port to the pods.
    manual:
      - kubectl get service NAME -n NAMESPACE -o jsonpath='{.spec.externalTrafficPolicy}'
      - kubectl get networkpolicies -n NAMESPACE

  - title: The client does not get through the load balancer
    if: has(input.client)
    each:
      request: "asked.named ? asked.requests : asked.placed"
      key: request.services
      client: identify(input.client)
      flow: balancedAccess(request, key, client).calls
    trace: { from: flow.from, to: flow.to }
    ruledOut: Every hop from {{ input.client }} allows it.
    manual: ["aws elbv2 describe-load-balancers --query 'LoadBalancers[].[LoadBalancerName,Scheme,SecurityGroups]'"]

  - title: It admits no client at all
    if: onAws && !has(input.client)
    each: { exposure: exposures, pool: exposure.pools, flow: "aws.targetGroup(pool, error).entrances" }
    trace: { from: flow.from, to: flow.to }
    ruledOut: Each listener admits some clients.
    manual: ["aws ec2 describe-security-groups --group-ids GROUP --query 'SecurityGroups[].IpPermissions'"]

  - title: It is internet-facing, and stands in a private subnet
    if: onAws
    each:
      exposure: exposures
      pool: exposure.pools
      targetGroup: "[aws.targetGroup(pool, error)]"
      subnet: targetGroup.subnets
    when: targetGroup.internetFacing && subnet.isCutOff
    cause: subnet-role-mismatch
    resource: "{{ subnet.routeTable }}"
    explain: >-
      {{ targetGroup.balancer }} is internet-facing, but its subnet {{ subnet.id }} is not public:
      {{ subnet.routeTable }} has no route to an internet gateway. Clients that are sent to {{ subnet.zone }} get no answer.
    fix:
      advice: >-
        If the subnet is meant to be private, take the tag kubernetes.io/role/elb off it, and list public subnets in
        {{ targetGroup.prefix }}subnets. {{ aws.publishing(subnet).advice }}
      changes: aws.publishing(subnet).changes
      formats: { cli: "{{ aws.publishing(subnet).?command.orValue('') }}" }
    ruledOut: Its subnets suit its scheme.
    manual: ["aws ec2 describe-route-tables --filters Name=association.subnet-id,Values=SUBNET"]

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

  - title: The targets answer the health check with the wrong code
    if: onAws
    each: { exposure: exposures, pool: exposure.pools, targetGroup: "[aws.targetGroup(pool, error)]" }
    when: size(pool.answers) > 0
    cause: health-check-response
    resource: "{{ pool.name }}"
    explain: >-
      The targets of {{ pool.label }} answer the health check of {{ pool.?checkPath.orValue('/') }} with
      {{ sentence(pool.answers) }}, and only {{ targetGroup.successCodes }} passes. The network path works.
    fix:
      advice: >-
        Set {{ targetGroup.prefix }}healthcheck-path to a path that answers without a redirect or a
        login{{ has(pool.betterCheckPath) ? ", such as the readiness probe's " + pool.betterCheckPath : '' }}.
        If that code does mean healthy, accept it in {{ targetGroup.successCodesKey }}.
      formats:
        kubectl: >-
          kubectl annotate --overwrite {{ pool.handle }}
          {{ quote(targetGroup.prefix + 'healthcheck-path=' + pool.?betterCheckPath.orValue('/PATH')) }}
    ruledOut: No target fails for its status code.
    manual: [aws elbv2 describe-target-health --target-group-arn ARN]

  - title: The health check goes to a port that nothing serves
    each: { exposure: exposures, pool: exposure.pools }
    when: pool.unexplained && size(pool.answers) == 0 && has(pool.strayCheckPort)
    cause: health-check-response
    resource: "{{ pool.name }}"
    explain: >-
      The health check of {{ pool.label }} goes to port {{ pool.strayCheckPort }}, which is not among the
      {{ pool.ofNodes ? "Service's node ports" : 'ports that the pods declare' }}. The network lets it through, and it fails.
    fix:
      advice: >-
        {{ onAws ? 'Set ' + aws.targetGroup(pool, error).prefix + 'healthcheck-port to traffic-port,'
        : "Remove healthCheck.port from the Service's BackendConfig," }} or serve the check on {{ pool.strayCheckPort }}.
    ruledOut: No failing check has such a port.
    manual:
      - aws elbv2 describe-target-groups --query 'TargetGroups[].[TargetGroupName,HealthCheckPort,HealthCheckPath]'
      - gcloud compute health-checks describe NAME

  - title: The Service sends to a port that its pods do not declare
    each: { exposure: exposures, pool: exposure.pools }
    when: pool.unexplained && size(pool.answers) == 0 && has(pool.undeclared)
    cause: target-port-mismatch
    resource: "{{ pool.undeclared.resource }}"
    explain: "{{ pool.undeclared.summary }} The health checks of {{ pool.label }} get there, and fail."
    fix: { advice: "{{ pool.undeclared.advice }}" }
    ruledOut: No failing target has such a port.
    manual: [kubectl describe service NAME -n NAMESPACE]

  - title: A Service behind it leads to no pod
    each: { request: asked.placed, flow: routeCalls(request) }
    trace: { from: flow.from, to: flow.to }
    ruledOut: Each Service exists, has the port, and has a ready pod.
    manual: [kubectl get endpointslices -n NAMESPACE -l kubernetes.io/service-name=NAME]

  - title: Its controller has stopped keeping the targets up to date
    each: { exposure: exposures, pool: exposure.pools }
    when: has(pool.trouble) && has(pool.request) && size(pool.request.addresses) > 0 && claim(pool.request).state == 'unserved'
    cause: wrong-controller
    resource: "{{ pool.request.label }}"
    explain: "Nothing updates the targets of {{ pool.request.label }}. {{ claim(pool.request).reason }}"
    fix: { advice: "{{ claim(pool.request).remedy }}" }
    ruledOut: No load balancer with failing targets lacks a running controller.
    manual: [kubectl get deployments -A -l app.kubernetes.io/name=aws-load-balancer-controller]

  - title: Its controller may not register the targets or open their port
    if: onAws
    each:
      exposure: exposures
      pool: exposure.pools
      message: "has(pool.trouble) ? aws.targetGroup(pool, error).warnings : []"
    when: "message.matches('authorized to perform:? (ec2:AuthorizeSecurityGroupIngress|elasticloadbalancing:RegisterTargets)')"
    cause: controller-permissions
    resource: "{{ aws.denial(message).principal }}"
    explain: "AWS denies {{ aws.denial(message).action }} to {{ aws.denial(message).principal }}, which {{ pool.label }} needs."
    evidence: "[message]"
    fix: { advice: "Allow it. Compare the role with the iam_policy.json of the controller's release." }
    ruledOut: No standing warning tells of that.
    manual: [kubectl get events -A --field-selector involvedObject.kind=TargetGroupBinding]

notes:
  - if: onAws && targetGroups.exists(group, group.obstacle == '' && group.choices.exists(choice, choice.fault != ''))
    text: >-
      Some targets have several security groups, and not exactly one with the cluster's tag. Their port is open all the
      same, but the controller will not open one for a new load balancer.
  - if: "!onAws && gke.networkProject != cluster.account"
    text: >-
      The cluster is on a Shared VPC. Firewall rules belong in the host project, {{ gke.networkProject }}, where GKE
      often may not write: it then makes the load balancer without them, and only says so in an Event.
  - if: "!onAws && gke.leavesServiceRules"
    text: GKE writes no firewall rules for Services in this cluster (disableL4LbFirewallReconciliation), so they are yours to make.

notCovered:
  - What the application answers, and firewalls inside the machines.
  - Whether the load balancer admits the right clients, unless one is named with --set client=ADDRESS.

probes: "has(input.service) ? probeService(input.service) : has(input.ingress) ? probeIngress(input.ingress) : []"

otherwise:
  - if: "!has(input.client)"
    suspect: The load balancer is internal, or does not admit the client
    check: netdoctor --playbook load-balancer-unhealthy --set client=ADDRESS
  - if: "!onAws"
    suspect: >-
      The pods do not answer the check's path with 200. GKE copies a readiness probe's path only when it first makes
      the check; a BackendConfig sets it
    check: gcloud compute health-checks list --project {{ quote(cluster.account) }} --format='table(name,httpHealthCheck.requestPath)'
  - suspect: The application listens on localhost only, is slow, or speaks another protocol than the check
    check: kubectl logs -n NAMESPACE POD --tail 100
  - if: onAws
    suspect: For a 502 now and then, the application closes idle connections sooner than the load balancer
    check: aws elbv2 describe-load-balancer-attributes --load-balancer-arn ARN --region {{ quote(cluster.location) }}
