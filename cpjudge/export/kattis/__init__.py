"""Writing a Kattis package. `package.py` puts the other modules' parts together."""
