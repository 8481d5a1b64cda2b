"""One file and one builder per architecture, and their registry."""
