"""Turning a trace into pictures: the live canvas with its player, and the matplotlib still."""
