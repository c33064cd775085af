export const CILIUM_CONFIG = 'kube-system/cilium-config';

/** The only ConfigMaps that netdoctor reads, and that its ClusterRole lets it. */
export const CONFIG_MAPS = [CILIUM_CONFIG, 'kube-system/amazon-vpc-cni', 'kube-system/ip-masq-agent'];
