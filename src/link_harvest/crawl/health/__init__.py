"""Tells the results that say something about their URL from those that a wall, an outage or this machine caused."""
