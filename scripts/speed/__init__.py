"""The jobs of benchmark_speed.py. Each takes a workload and yields a row for each command that it times."""
