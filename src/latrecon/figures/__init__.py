"""Figures of a study or of single results, drawn without pyplot."""
