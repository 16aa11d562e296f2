"""What every other folder builds on: errors, checks, threads, rows, weights and runs."""
