"""Speed against other codes, as ratios of CPU time within one run: `make bench`."""
