"""The dense associative memory: binary units, with an energy that is steep in each overlap."""
