"""Release, collect, grade and report on any nbgrader course in Python."""
