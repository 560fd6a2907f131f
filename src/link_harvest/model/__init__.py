"""The facts that every layer passes around."""
