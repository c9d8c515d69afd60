"""The study that repeats two papers' experiments and tests their claims (docs/papers.md)."""
