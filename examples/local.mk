EXTRA_DIST += examples/imbalance.c examples/quickstart
