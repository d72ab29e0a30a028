"""Sources and samples that lie in a folder as a contestant leaves them, with no set-up."""
