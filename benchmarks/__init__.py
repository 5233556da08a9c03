"""Speed, as a ratio against a peer in the same run. See docs/benchmarks.md."""
