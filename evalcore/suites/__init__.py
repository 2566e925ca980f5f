"""Proof: test cases, runs, comparing and reviewing."""
