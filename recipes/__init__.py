"""One script per paper and data set."""
