"""What every other folder builds on: patterns, couplings, results, errors and the archive."""
