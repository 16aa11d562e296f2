"""Problems written as an energy, and solved by descending it."""
