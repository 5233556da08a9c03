"""Scripts behind the Makefile, and the browser harness that tests and benchmarks share."""
