"""Judging one page: its records against a contract, its destinations, its findings, its resources. All pure."""
