"""Pictures of patterns, recalls and networks."""
