"""Measures Orrery and its peer in one run. See spec/performance.md."""
