"""From the text of judge.yaml to a Spec. `layout` starts it."""
