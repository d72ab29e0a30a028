"""Running tasks on the workers of a Dask scheduler.

`runner`, `roster`, `member` and `link` are the judge's side, `host` and `builder` are a worker's,
and `parcels` and `release` serve both. The scheduler sees only bytes, so it needs no cpjudge.
"""
