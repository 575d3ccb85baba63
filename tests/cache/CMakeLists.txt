cruller_test(cache USES cruller_cache)
