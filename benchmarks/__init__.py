"""Speed and memory, beside the peers. See docs/benchmarks.md."""
