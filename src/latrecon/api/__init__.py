"""The calls `reconstruct` and `mock`, and the dataset and files that hold a result."""
