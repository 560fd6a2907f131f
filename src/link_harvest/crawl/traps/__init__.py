"""Leaves the families of URLs that go on without end and show nothing new."""
