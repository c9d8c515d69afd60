"""Numerical machinery that several methods share."""
