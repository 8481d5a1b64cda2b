"""The same networks as users of other tools write them."""
