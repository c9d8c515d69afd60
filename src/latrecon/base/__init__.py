"""What every layer uses: arrays, errors, atomic files, notation and versions."""
