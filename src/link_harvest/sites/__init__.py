"""Puts a live site, a build folder and a source tree behind one interface, for reading and for judging."""
