"""The Python interface. AsyncClient does the work; Client and the plain functions wrap it."""
