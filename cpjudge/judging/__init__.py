"""From a job to a result: comparison, checkers, the verdict rule, the cache and runners."""
