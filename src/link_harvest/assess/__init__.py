"""Says what a response means for its URL: good, bad or unknown, and why. Every job maps that to its own words."""
