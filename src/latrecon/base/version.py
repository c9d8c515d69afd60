"""The versions that stored results carry."""

__version__ = "0.1.0"

# Raise this, and add a migration, when a stored variable changes its name or meaning.
FORMAT_VERSION = 1
