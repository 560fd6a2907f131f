"""Declares each job's command: its options and its output formats. The command line and the service share these."""
