"""The web applications that applications.py checks: one module for each, and what they share in hosting.py."""
