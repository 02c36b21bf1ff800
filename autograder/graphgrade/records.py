"""What grading found for each submission, for an instructor's own scripts."""

from graphgrade.gradebook.records import Record, load_records

__all__ = ["Record", "load_records"]
