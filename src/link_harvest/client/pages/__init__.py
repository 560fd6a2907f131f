"""The jobs that read just the pages given: extract and resources."""
