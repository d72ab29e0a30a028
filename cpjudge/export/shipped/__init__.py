"""Programs that go into an exported package and run there, with only the standard library."""
