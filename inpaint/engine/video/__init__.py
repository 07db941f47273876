"""Repairs over time. Each step takes a stream of frames and gives one, and holds only a window of it."""
