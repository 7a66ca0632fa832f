"""Running jobs in worker processes or on a cluster, under a budget."""
