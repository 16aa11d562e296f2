"""The field's standard measurements, one call each."""
