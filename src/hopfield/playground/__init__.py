"""The page that `hopfield play` serves."""
