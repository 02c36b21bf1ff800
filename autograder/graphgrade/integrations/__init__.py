"""The same grading behind other front doors: nbgrader, JupyterLab and Gradescope."""
