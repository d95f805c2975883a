"""Bringing history in from other products, as a stream, so that its size does not matter."""
