"""Guessing a spec from inputs. `guess.py` gives the steps."""
