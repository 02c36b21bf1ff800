"""Release, collect, grade and report on any nbgrader course in Python.

The commands are the interface. Of the modules, only `records` and `nbgrader_hooks` are public.
"""
