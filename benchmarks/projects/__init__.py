"""Random projects for the real generators. Each module has a `Project` subclass, and is named after its generator."""
