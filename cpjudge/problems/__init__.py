"""From a folder to a `Problem`, or to an error that names the file and line."""
