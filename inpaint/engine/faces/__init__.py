"""Finding, following and generating faces."""
