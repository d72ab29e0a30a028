"""Our own format: `judge.yaml`, `solutions/`, `cases/` and `generators/`."""
