"""Parton distributions from LHAPDF's tables, or from the built-in fit."""
