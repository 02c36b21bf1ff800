"""An assignment as the source defines it."""
