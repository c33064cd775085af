id: trace
title: One connection does not get through
clusterOptional: true
hypotheses:
  - title: placeholder
    each: { n: "[1, 2]" }
    when: "cluster.flavour == 'kops' && n == 2 && sentence(['a']) == 'a'"
    cause: route
    explain: "{{ cluster.name }} {{ n }} {{ quote('a b') }}"
