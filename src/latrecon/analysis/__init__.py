"""Reading a finished study and judging its methods, for figures, the report and plans."""
