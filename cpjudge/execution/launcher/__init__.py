"""The small process that starts programs and watches them.

It runs on the solution's own interpreter, apart from the rest of the judge, so it uses relative
imports and a few C modules only. Whatever it holds is inherited by every program that it starts.
"""
