"""Bring submissions from an LMS download or a folder into `submitted/`."""
