cruller_test(common USES cruller_common)
