"""From source/ to release/: generate an assignment, check it, and only then publish it."""
