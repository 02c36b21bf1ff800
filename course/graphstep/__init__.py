"""Data, steppers and checks for the Graphstep notebooks."""
