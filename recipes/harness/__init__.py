"""What runs any recipe: its command line, its protocol and its result files."""
