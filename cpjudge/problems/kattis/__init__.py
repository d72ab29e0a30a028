"""Kattis and ICPC problem packages, in the legacy and the 2025-09 format."""
