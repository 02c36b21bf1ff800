"""An autograder for Gradescope: `bundle` makes the zip, and `run` is what the zip runs."""
