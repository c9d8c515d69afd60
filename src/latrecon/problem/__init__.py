"""The inverse problem: data with their covariance, kernels, grids, and the quality of a fit."""
