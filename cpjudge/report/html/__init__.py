"""Self-contained pages. Each command has a module here and a template that extends `base.html`."""
