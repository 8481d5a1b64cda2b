"""Each paper's settings, protocol and our departures from it, stated once."""
