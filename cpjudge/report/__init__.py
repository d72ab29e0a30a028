"""Reports. Each command has a module here that describes its outcome as one `Document`.

`document.py` says what a document can hold, and `formats/` renders it.
"""
