"""How large a memory the page shows, and how much a request may ask for."""

MIN_CELLS = 3
MAX_CELLS = 128 * 128
MAX_PATTERNS = 1000
MAX_TOTAL_CELLS = 2**21
MAX_FILE_BYTES = 16_000_000
MAX_REQUEST_BYTES = 22_000_000
"""Room for such a file as base64."""
MAX_SWEEPS = 250

# What can still be read: a unit's sum, all weights, every state, and every pair of patterns.
MAX_SUMMED_UNITS = 25
MAX_WRITTEN_UNITS = 10
MAX_GRAPHED_UNITS = 5
MAX_COMPARED_PATTERNS = 100

# The rules in QUICK_RULES keep factors. The others work on all N x N weights, for each pattern.
QUICK_RULES = ("default", "hebb", "projection", "covariance")
MAX_TRAINED_CELLS = 48 * 48
MAX_TRAINED_PATTERNS = 256
# Unlearning goes through them all in each of a hundred dreams for a pattern.
MAX_UNLEARNED_WEIGHTS = 2**26

# A continuous network's stability takes a whole run from each pattern.
MAX_INTEGRATED_CELLS = 2**17


def most_patterns(size: int) -> int:
    """How many patterns of `size` cells the page holds."""
    return min(MAX_PATTERNS, MAX_TOTAL_CELLS // size)


def most_unlearned(size: int) -> int:
    """How many patterns of `size` cells the unlearning rule is given."""
    return MAX_UNLEARNED_WEIGHTS // size**2
