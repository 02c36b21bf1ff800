"""Marks, holds and lateness: the only code that touches the database."""
