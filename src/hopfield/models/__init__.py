"""The mathematics of each memory: its settings, how it learns, how it runs, and its energy."""
