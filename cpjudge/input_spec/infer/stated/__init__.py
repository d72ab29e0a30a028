"""From a statement's facts to what a spec says of each column: bounds, flags and conditions."""
