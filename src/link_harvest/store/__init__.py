"""The run: one SQLite file of observations and destinations. Everything a user sees is a view of it."""
