cruller_test(cpu USES cruller_cpu)
