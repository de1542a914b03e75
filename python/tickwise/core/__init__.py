"""Units, errors, distributions, and what every topic needs to read input and show results."""
